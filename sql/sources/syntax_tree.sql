-- Parses a SELECT without running it; gives DuckDB's syntax tree as JSON.
SELECT json_serialize_sql($select::VARCHAR)

-- Reads DuckDB's settings; gives those of some names.
SELECT name, value FROM duckdb_settings() WHERE list_contains($names, name)

-- Reads DuckDB's catalog; gives the scratch tables and those of the state.
SELECT database_name, schema_name, table_name
FROM duckdb_tables()
WHERE temporary OR (database_name = $database AND schema_name = 'incdb_state')

-- Reads DuckDB's catalog; gives the connection's database, schema, file and whether it is read-only.
SELECT database_name, current_schema(), path, readonly
FROM duckdb_databases()
WHERE database_name = current_database()

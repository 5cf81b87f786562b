-- Reads DuckDB's list of attached databases.

-- name: current
-- The database and schema in which unqualified names are looked up.
SELECT database_name, current_schema(), path, readonly
FROM duckdb_databases()
WHERE database_name = current_database()

-- name: opened
-- The database that the connection opened, which is older than any that was attached.
SELECT arg_min(database_name, database_oid)
FROM duckdb_databases()
WHERE database_name NOT IN ('system', 'temp')

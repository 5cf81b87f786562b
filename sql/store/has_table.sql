-- Reads DuckDB's catalog; tells whether a table or a view of this name exists.
SELECT count(*)
FROM (
    SELECT database_name, schema_name, table_name FROM duckdb_tables()
    UNION ALL
    SELECT database_name, schema_name, view_name FROM duckdb_views() WHERE $schema = 'incdb'
)
WHERE database_name = $database AND schema_name = $schema AND lower(table_name) = lower($table)

-- Reads DuckDB's catalog; gives every table and view that is not incdb's own, and whether it is stored.
SELECT table_catalog, table_schema, table_name, table_type = 'BASE TABLE' AS is_stored
FROM system.information_schema.tables
WHERE table_schema != 'incdb_state'
    AND NOT (table_catalog = 'temp' AND starts_with(table_name, 'incdb_'))
ORDER BY ALL

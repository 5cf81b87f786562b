-- Reads DuckDB's catalog; gives every table and view, in the order in which a bare name finds them.
SELECT
    table_catalog,
    table_schema,
    table_name,
    table_type = 'BASE TABLE' AS is_stored,
    table_catalog = current_database() AS is_current
FROM system.information_schema.tables
WHERE table_schema != 'incdb_state'
    AND NOT (table_catalog = 'temp' AND starts_with(table_name, 'incdb_'))
ORDER BY table_catalog = 'temp' DESC, is_current DESC, table_schema = current_schema() DESC, 1, 2, 3

-- Reads the driver's catalog; makes a place for its tables in a task's database.

-- name: tables
-- On the driver: the scratch tables and those of the state, which a job may have to send along.
SELECT database_name, schema_name, table_name
FROM duckdb_tables()
WHERE temporary OR (database_name = $database AND schema_name = 'incdb_state')

-- name: schema
-- In a task: the schema in which they have the same names.
ATTACH IF NOT EXISTS ':memory:' AS {database};
CREATE SCHEMA {database}.incdb_state;

-- Lists the driver's tables, and makes the schema in which a task holds its copies of them.

-- name: tables
-- On the driver: the scratch and state tables, any of which a job may have to copy to its tasks.
SELECT database_name, schema_name, table_name
FROM duckdb_tables()
WHERE temporary OR (database_name = $database AND schema_name = 'incdb_state')

-- name: schema
-- In a task: the schema in which the copies have the same names as on the driver.
ATTACH IF NOT EXISTS ':memory:' AS {database};
CREATE SCHEMA {database}.incdb_state;

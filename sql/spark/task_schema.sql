-- Makes a place in a task's database for the state's tables, under the names that they have there.
ATTACH IF NOT EXISTS ':memory:' AS {database};
CREATE SCHEMA {database}.incdb_state;

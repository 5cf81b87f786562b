-- Makes the catalog of sharded tables, and the id of the state's folder in the storage.
CREATE TABLE IF NOT EXISTS {database}.incdb_state.shards (name VARCHAR, record VARCHAR);
CREATE TABLE IF NOT EXISTS {database}.incdb_state.storage AS SELECT uuid()::VARCHAR AS id;

-- The schemas of the state, and the tables that all views share.

-- name: create
CREATE SCHEMA IF NOT EXISTS {database}.incdb;
CREATE SCHEMA IF NOT EXISTS {database}.incdb_state;

CREATE TABLE {database}.incdb_state.format (
    format INTEGER,
    release VARCHAR,
    last_id BIGINT DEFAULT 0,
    writes BIGINT DEFAULT 0
);
CREATE TABLE {database}.incdb_state.views (id BIGINT, record VARCHAR);
CREATE TABLE {database}.incdb_state.stores (id BIGINT, record VARCHAR);
CREATE TABLE {database}.incdb_state.runs (
    view BIGINT,
    number BIGINT,
    started TIMESTAMPTZ,
    strategy VARCHAR,
    baskets_added BIGINT,
    baskets_removed BIGINT,
    history_passes INTEGER,
    seconds DOUBLE,
    reason VARCHAR,
    error VARCHAR,
    rows_added BIGINT,
    rows_removed BIGINT
);

-- name: tables
-- Reads DuckDB's catalog; gives the names in a schema. In `incdb` a user's SQL view counts too.
SELECT table_name
FROM duckdb_tables()
WHERE database_name = $database AND schema_name = $schema
UNION ALL
SELECT view_name
FROM duckdb_views()
WHERE $schema = 'incdb' AND database_name = $database AND schema_name = $schema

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
-- Reads DuckDB's catalog; gives the names in a schema. Outside `incdb_state`, SQL views count too.
SELECT table_name
FROM duckdb_tables()
WHERE database_name = $database AND schema_name = $schema
UNION ALL
SELECT view_name
FROM duckdb_views()
WHERE $schema != 'incdb_state' AND database_name = $database AND schema_name = $schema

-- name: create_log_views
-- Shows one view's logs to any SQL client.
CREATE SCHEMA IF NOT EXISTS {database}.incdb_changes;
CREATE SCHEMA IF NOT EXISTS {database}.incdb_runs;

CREATE VIEW IF NOT EXISTS {database}.incdb_changes.{name} AS
SELECT * REPLACE (make_timestamptz(found) AS found) FROM {changes};

CREATE VIEW IF NOT EXISTS {database}.incdb_runs.{name} AS
SELECT number AS run, * EXCLUDE (view, number) FROM {runs} WHERE view = {id} ORDER BY number;

-- name: drop_log_views
DROP VIEW IF EXISTS {database}.incdb_changes.{name};
DROP VIEW IF EXISTS {database}.incdb_runs.{name};

-- name: records
SELECT 'views', id, record FROM {views} UNION ALL SELECT 'stores', id, record FROM {stores}

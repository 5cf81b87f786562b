-- Makes incdb's schemas, and the tables that all views share.
CREATE SCHEMA IF NOT EXISTS {database}.incdb;
CREATE SCHEMA IF NOT EXISTS {database}.incdb_state;

CREATE TABLE {database}.incdb_state.format (
    format INTEGER,
    release VARCHAR,
    last_id BIGINT DEFAULT 0,
    writes BIGINT DEFAULT 0
);
CREATE TABLE {database}.incdb_state.views (id BIGINT, record VARCHAR);
CREATE TABLE {database}.incdb_state.copies (id BIGINT, record VARCHAR);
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
    error VARCHAR
);

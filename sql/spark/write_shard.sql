-- Writes rows to a new file of a shard.
COPY {rows} TO {path} (FORMAT parquet, USE_TMP_FILE false)

-- Reads an answer; writes it to a Parquet file, with each row's id and the time it is true of.
COPY (
    SELECT *, md5(json_array({identity})) AS row_id, make_timestamptz({as_of}::BIGINT) AS as_of
    FROM {answer}
) TO {path} (FORMAT parquet, USE_TMP_FILE false, KV_METADATA {{{mark}: {view}}})

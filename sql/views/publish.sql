-- A view's answer as a published file.

-- name: rows
-- Reads the answer in order; adds an id for each row, and the time when the source was last read.
SELECT
    {columns},
    md5(json_array({identity})) AS row_id,
    make_timestamptz({as_of}::BIGINT) AS as_of
FROM {answer} AS answer

-- name: parquet
COPY {rows} TO {file} (FORMAT parquet, USE_TMP_FILE false, KV_METADATA {{{metadata}}})

-- name: bestsellers
-- Reads item counts; gives each segment's best-selling items. The segments share {total} places,
-- but each gets at least {least}.
WITH lists AS (
    SELECT by_value, [{segment}] AS segment, list(item::VARCHAR ORDER BY n DESC, item ASC) AS items
    FROM {sellers}
    GROUP BY by_value
)
SELECT segment, items[:greatest({total} // count(*) OVER (), {least})] FROM lists ORDER BY by_value

-- From the user's rows to lines: tid, ts, item, file and, with `by`, by_value.

-- name: select
SELECT {tid} AS tid, {time} AS ts, {item} AS item, {file} AS file{more}
FROM (SELECT * FROM {rows} WHERE {row_filter})

-- name: digest
-- Reads rows that are baskets; gives each a digest of its content.
SELECT * EXCLUDE (digest), (digest >> 64)::UBIGINT AS content, (digest & 4294967295)::UBIGINT AS rest
FROM (SELECT *, md5_number(row(item, epoch_us(ts){more})::VARCHAR) AS digest FROM {rows} OFFSET 0)

-- name: identify
-- Reads the same with their digests; gives each an id that it keeps wherever it moves in its file.
SELECT
    struct_pack(file, content, copy := row_number() OVER (PARTITION BY file, content ORDER BY rest)) AS tid,
    * EXCLUDE (tid, content, rest)
FROM {rows}

-- name: unnest
-- Reads rows with a list of items; gives a line per item, and one without an item for an empty list.
SELECT * REPLACE (unnest(CASE WHEN len(item) > 0 THEN item ELSE [NULL] END) AS item{beside}) FROM {rows}

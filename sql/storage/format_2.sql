-- From format 1 to format 2, in which a segment is a column and no longer a part of the tid.
-- A piece is format 1's name for a fragment of a basket.

-- name: segments
-- Reads the pieces of a source with `by`; numbers the values of that column.
SELECT row_number() OVER (ORDER BY by_value)::INTEGER AS segment, by_value
FROM (SELECT DISTINCT tid.segment AS by_value FROM {pieces} WHERE tid IS NOT NULL)

-- name: ids
-- Reads pieces and their segments, and gives a new id to each item in each segment.
SELECT row_number() OVER (ORDER BY segment, old_id)::INTEGER AS id, segment, by_value, old_id
FROM (SELECT DISTINCT tid.segment AS value, unnest(items) AS old_id FROM {pieces})
JOIN {segments} ON by_value IS NOT DISTINCT FROM value

-- name: dictionary
SELECT ids.id, segment, item FROM {ids} AS ids JOIN {dictionary} AS old ON old.id = old_id

-- name: fragments
-- Reads pieces and the new item ids, and converts the pieces to fragments.
SELECT
    tid.basket AS tid,
    tid.segment AS by_value,
    ts,
    file,
    lines,
    0::BIGINT AS fingerprint,
    coalesce(ids, []) AS items,
    added,
    removed
FROM {pieces} AS pieces
LEFT JOIN (
    SELECT piece, list(id) AS ids
    FROM (SELECT rowid AS piece, tid.segment AS value, unnest(items) AS old_id FROM {pieces}) AS line
    JOIN {ids} AS ids ON ids.old_id = line.old_id AND by_value IS NOT DISTINCT FROM value
    GROUP BY piece
) ON piece = pieces.rowid

-- name: thresholds
SELECT
    0 AS segment,
    {baskets}::BIGINT AS baskets,
    {threshold}::BIGINT AS threshold,
    {ceiling}::BIGINT AS ceiling,
    0::BIGINT AS far_ceiling,
    {open_baskets}::BIGINT AS open_baskets,
    {newest}::BIGINT AS newest

-- name: partitions
SELECT 0 AS segment, unnest({bounds}::BIGINT[]) AS bound, unnest({newest}::BIGINT[]) AS newest

-- Reading a source for one query. Lines have a tid, an item, a time `ts` and perhaps a `by_value`.

-- name: earlier_baskets
-- Reads lines; returns those of the baskets whose newest line is before a time.
SELECT * FROM {lines}
WHERE tid IN (SELECT tid FROM {lines} GROUP BY tid HAVING max(ts) < {before})

-- name: shard_totals
-- Reads the lines of one shard; returns their number, the number with a tid, and their time span.
SELECT count(*) AS n, count(tid) AS with_tid, min(ts) AS first, max(ts) AS last FROM {lines}

-- name: totals
-- Reads `shard_totals`; returns the number of lines, the number without a tid, and their dates.
SELECT
    coalesce(sum(n), 0),
    coalesce(sum(n - with_tid), 0),
    min(first)::DATE::VARCHAR,
    max(last)::DATE::VARCHAR
FROM {shards}

-- name: baskets
-- Reads lines; returns the columns that identify each basket.
SELECT {key} FROM {lines} GROUP BY ALL

-- name: sizes
-- Reads baskets; returns their number in each segment.
SELECT {segment}, count(*) AS n FROM {baskets} GROUP BY ALL

-- name: useful_items
-- Reads the dictionary; returns the items that have enough lines to be frequent and that the
-- constraint allows.
SELECT *
FROM {items}
WHERE lines >= {threshold} AND id IN (SELECT id FROM {classes} WHERE covers IS NOT NULL)

-- name: required_items
-- Reads the dictionary and the facts; returns the items of which a constraint requires one.
SELECT item, lines FROM {items} WHERE id IN (SELECT id FROM {facts} WHERE {is_required})

-- name: baskets_containing
-- Reads lines; returns those of the baskets that contain one of some items.
-- The barrier stops DuckDB from building this join's table from all the lines.
SELECT * FROM {lines}
WHERE tid IN (SELECT tid FROM {all_lines} WHERE item IN (SELECT item FROM {items}))
OFFSET 0

-- name: segment_summaries
-- Reads the segments and their sizes; returns the fields of a `Segment` for each that has baskets.
SELECT ({values}), n, {threshold}, concat_ws(', ', {texts})
FROM {segments}
JOIN {sizes} USING (segment)
WHERE n > 0
ORDER BY n DESC, by_value

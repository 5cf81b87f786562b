-- A view's open partition of recent baskets, and the bounds of its closed partitions.

-- name: empty
SELECT []::INTEGER[] AS items, NULL::BIGINT AS newest, 0::BIGINT AS weight, 0 AS segment LIMIT 0

-- name: stored_columns
SELECT
    items,
    newest,
    weight,
    segment, -- if has_segments
FROM {baskets}

-- name: rows
SELECT
    *,
    0 AS segment, -- unless has_segments
FROM {open}
WHERE {among}

-- name: sizes
SELECT segment, sum(weight)::BIGINT AS n FROM {baskets} GROUP BY segment

-- name: newest
SELECT segment, max(newest) AS newest FROM {baskets} GROUP BY segment

-- name: count_removable
-- Reads added and removed baskets; gives the number of removed ones that have the time of an open one.
SELECT count(*)
FROM (SELECT newest FROM {baskets} WHERE weight < 0) AS removed
SEMI JOIN {open} AS open ON open.newest IS NOT DISTINCT FROM removed.newest

-- name: net
-- Reads added and removed baskets; gives the net weight of equal ones. A removed basket that has
-- no equal here was in a closed partition, whose bound still holds without it.
SELECT list_sort(items) AS items, newest, sum(weight)::BIGINT AS weight, segment
FROM {baskets}
GROUP BY ALL
HAVING sum(weight) > 0

-- name: closed
SELECT segment, bound::BIGINT AS bound, newest FROM {partitions} WHERE {among}

-- name: in_window
SELECT * FROM {partitions}
WHERE newest > {cutoff} -- if has_window

-- name: closing
-- Reads the count `n` at which each open partition was mined; gives those that close. No untracked
-- set has a count above `bound` in one.
SELECT segment, n - 1 AS bound, max(newest) AS newest
FROM {mined} JOIN {newest} USING (segment)
WHERE closes
GROUP BY ALL

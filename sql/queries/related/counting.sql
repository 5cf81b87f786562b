-- Counting every pair that occurs in some baskets.

-- name: sizes
-- Reads baskets; returns their number in each segment.
SELECT segment, {total} AS n FROM {baskets} GROUP BY segment

-- name: extent
-- Reads baskets; returns about twice their pairs, the most items that one has, and the last id.
SELECT sum(len(items) ** 2) AS work, max(len(items)) AS longest, max(list_max(items)) AS last
FROM {baskets}

-- name: total_extent
-- Reads the `extent` of each shard; returns the same figures for all of them together.
SELECT coalesce(sum(work)::BIGINT, 0), coalesce(max(longest), 0), coalesce(max(last), 0) FROM {shards}

-- name: reversed_baskets
-- Reads baskets; returns them with their items numbered in the opposite order.
SELECT list_transform(items, lambda id: {last} + 1 - id) AS items, {weight} AS weight FROM {baskets}

-- name: reversed_pairs
-- Reads the pairs of those baskets; returns them with the original ids.
SELECT {last} + 1 - second AS first, {last} + 1 - first AS second, n FROM {pairs}

-- name: useful_items
-- Reads the items' counts and classes; returns those that are frequent and that the constraint allows.
SELECT id
FROM {counts}
WHERE n >= {least} AND id IN (SELECT id FROM {classes} WHERE covers IS NOT NULL)

-- name: narrowed
-- Reads baskets; returns them with only the items that are wanted.
SELECT segment, list_where(items, list_transform(wanted, lambda flag: flag IS TRUE)) AS items
FROM (
    SELECT segment, items, list_select({is_wanted}, items) AS wanted
    FROM (SELECT segment, items FROM {baskets} OFFSET 0)
)

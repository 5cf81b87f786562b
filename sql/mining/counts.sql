-- Counting in baskets as they are. Every count is a sum of the baskets' weights.

-- name: items
SELECT id, {total} AS n FROM (SELECT unnest(items) AS id, {weight} AS weight FROM {baskets}) GROUP BY id

-- name: with_counts
-- Reads sets and parts of their counts; gives the sets that reach a count, each with its own.
SELECT sets.*, coalesce(total, 0) AS n
FROM {sets} AS sets
LEFT JOIN (SELECT set_row, sum(n)::BIGINT AS total FROM {counts} GROUP BY set_row)
    ON set_row = sets.rowid
WHERE coalesce(coalesce(total, 0) >= {least}, true)

-- name: holders
-- Reads baskets; gives those that hold one of some items.
SELECT segment, items
FROM (SELECT segment, items FROM {baskets} OFFSET 0)
WHERE list_bool_or(list_select({is_wanted}, items))

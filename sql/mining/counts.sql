-- Counting in baskets as they are. Every count is a sum of the baskets' weights.

-- name: items
SELECT id, {total} AS n FROM (SELECT unnest(items) AS id, {weight} AS weight FROM {baskets}) GROUP BY id

-- name: bitmaps
-- Reads baskets; gives some items a bitmap for each weight, which has a bit for every basket.
SELECT id, weight, bitstring_agg(seat, 0, {size}) AS bits
FROM (
    SELECT seat, weight, unnest(items) AS id
    FROM (SELECT row_number() OVER () AS seat, items, {weight} AS weight FROM {baskets})
)
WHERE id IN ({ids})
GROUP BY id, weight

-- name: in_bitmaps
-- Reads sets and their items' bitmaps; gives each set's count among the baskets of each weight.
SELECT set_row, weight * bit_count(bit_and(bits)) AS n
FROM (SELECT rowid AS set_row, len(items) AS size, unnest(items) AS id FROM {sets})
JOIN {bitmaps} USING (id)
GROUP BY set_row, size, weight
HAVING count(*) = size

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

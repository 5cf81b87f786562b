-- Counting directly in lists of items. Every count is a sum of the baskets' weights.

-- name: items
SELECT id, {total} AS n FROM (SELECT unnest(items) AS id, {weight} AS weight FROM {baskets}) GROUP BY id

-- name: with_counts
-- Reads sets and partial counts; gives each set with its total, unless that is below `least`.
SELECT sets.*, coalesce(total, 0) AS n
FROM {sets} AS sets
LEFT JOIN (SELECT set_row, sum(n)::BIGINT AS total FROM {counts} GROUP BY set_row)
    ON set_row = sets.rowid
WHERE coalesce(coalesce(total, 0) >= {least}, true)

-- name: distinct_ids
SELECT DISTINCT id FROM {items}

-- name: containing
-- Reads baskets; gives those that contain a wanted item. `is_wanted` is a list indexed by item id.
SELECT segment, items
FROM (SELECT segment, items FROM {baskets} OFFSET 0)
WHERE list_bool_or(list_select({is_wanted}, items))

-- name: moments
-- Reads baskets; gives their number, and the sums of their squared and cubed sizes.
SELECT {total}, sum(len(items) ** 2), sum(len(items) ** 3) FROM {baskets}

-- name: basket_sizes
-- Reads baskets; gives the sum of the squares of their sizes, and the largest size.
SELECT sum(len(items) * len(items)), max(len(items)) FROM {baskets}

-- name: set_sizes
-- Reads sets; gives their smallest, largest and total size.
SELECT min(len(items)), max(len(items)), sum(len(items)) FROM {sets}

-- name: used_items
-- Reads items and sets; gives the items that are in some set.
SELECT * FROM {items} WHERE id IN (SELECT unnest(items) FROM {sets})

-- The columns of an answer that come from tallies.

-- name: sets_of_rows
-- Reads itemsets or rules; gives their sets.
SELECT key, segment, items FROM {known} WHERE key IN (SELECT key FROM {rows})

-- name: with_totals
-- Reads rows, and their sets' totals; gives each row those that the baskets have.
SELECT
    own.*,
    totals.customers::BIGINT AS customers,  -- if has_customers
    totals.value::{value_type} AS value,  -- if value_type
FROM {rows} AS own LEFT JOIN {totals} AS totals USING (key)

-- name: nearly_confident
-- Reads sets, and the items with their facts; gives the sets whose best rule has some confidence.
-- Its right side is the items that may not be on the left, or else any one item.
WITH sets AS MATERIALIZED (SELECT key, segment, items, n FROM {sets}),
sides AS (SELECT id, {may_be_lhs} AS may_be_lhs, {may_be_rhs} AS may_be_rhs FROM {facts}),
splits AS (
    SELECT key, n, xor(key, coalesce(bit_xor(if(may_be_lhs, NULL, code)) OVER (PARTITION BY key), code)) AS lhs_key
    FROM (SELECT key, n, unnest(items) AS id FROM sets)
    JOIN (SELECT id, code FROM {items}) USING (id)
    JOIN sides USING (id)
    WHERE may_be_rhs
)
SELECT *
FROM sets
WHERE key IN (SELECT splits.key FROM splits JOIN sets AS lhs ON lhs.key = lhs_key WHERE splits.n >= {confidence} * lhs.n)

-- name: nearly_as_common
-- Reads sets, and an answer's rows; gives the sets that have some share of the rows' lowest count.
SELECT * FROM {sets} WHERE n >= {share} * coalesce((SELECT min(n) FROM {rows}), 0)

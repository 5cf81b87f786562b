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
-- Reads sets, and the items; gives the sets that have a rule of at least some confidence.
WITH sets AS MATERIALIZED (SELECT key, segment, items, n FROM {sets})
SELECT *
FROM sets
WHERE key IN (
    SELECT own.key
    FROM (SELECT key, n, unnest(items) AS id FROM sets) AS own
    JOIN (SELECT id, code FROM {items}) USING (id)
    JOIN sets AS lhs ON lhs.key = xor(own.key, code)
    WHERE own.n >= {confidence} * lhs.n
)

-- name: nearly_as_common
-- Reads sets, and an answer's rows; gives the sets that have some share of the rows' lowest count.
SELECT * FROM {sets} WHERE n >= {share} * coalesce((SELECT min(n) FROM {rows}), 0)

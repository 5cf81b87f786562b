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

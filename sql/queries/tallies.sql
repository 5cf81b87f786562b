-- The columns of an answer that come from tallies.

-- name: sets_of_rows
-- Reads itemsets or rules; gives their sets.
SELECT key, segment, items FROM {known} WHERE key IN (SELECT key FROM {rows})

-- name: sets_of_sides
-- Reads rules; gives the sets that are their sides.
SELECT key, segment, items FROM {known} WHERE key IN (SELECT unnest([lhs_key, rhs_key]) FROM {rules})

-- name: with_totals
-- Reads rows, and their sets' sums; gives each row its totals.
SELECT * FROM {rows} LEFT JOIN (SELECT key, {totals} FROM {sums} GROUP BY key) USING (key)

-- name: customers
-- An aggregate over a set's sums by customer. A basket without one is a customer of its own.
sum(if(stratum0 IS NULL, n, 1))::BIGINT

-- name: empty_sets
-- Reads segments; gives each one's set of no items, whose count is the number of baskets.
SELECT md5_number('segment ' || segment) AS key, segment, []::INTEGER[] AS items FROM {segments}

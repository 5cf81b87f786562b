-- The columns of an answer that come from tallies.

-- name: sets_of_rows
-- Reads itemsets or rules; gives their sets.
SELECT key, segment, items FROM {known} WHERE key IN (SELECT key FROM {rows})

-- name: with_totals
-- Reads rows, and their sets' sums; gives each row its totals.
SELECT * FROM {rows} LEFT JOIN (SELECT key, {totals} FROM {sums} GROUP BY key) USING (key)

-- name: customers
-- An aggregate over a set's sums by customer. A basket without one is a customer of its own.
sum(if(stratum0 IS NULL, n, 1))::BIGINT

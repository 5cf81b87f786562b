-- The tables of tallies. `storage/tallies.py` describes their columns.

-- name: no_sets
SELECT 0::UHUGEINT AS key, 0 AS segment, []::INTEGER[] AS items LIMIT 0

-- name: unknown
-- Reads sets; gives each one that has no sums yet.
SELECT DISTINCT ON (key) key, segment, items FROM {wanted} ANTI JOIN {known} USING (key)

-- name: both
SELECT key, segment, items FROM {sets} UNION ALL SELECT key, segment, items FROM {others}

-- name: delete_other_sets
DELETE FROM {known} WHERE len(items) > 0 AND key NOT IN (SELECT key FROM {kept})

-- name: add_counts
-- Reads the counts in a change, and adds them to the stored ones. A row without baskets is deleted.
MERGE INTO {sums} AS old
USING {change} AS new ON old.key = new.key {same_strata}
WHEN MATCHED AND old.n + new.n = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET n = old.n + new.n
WHEN NOT MATCHED AND new.n != 0 THEN INSERT BY NAME

-- name: no_totals
SELECT 0::UHUGEINT AS key, 0 AS segment, []::INTEGER[] AS items, 0 AS number, 0 AS customers, 0 AS value LIMIT 0

-- name: numbered
-- Reads new sets; gives them the next numbers.
SELECT *, ((SELECT coalesce(max(number), 0) FROM {known}) + row_number() OVER ())::INTEGER AS number FROM {sets}

-- name: by_number
-- Reads numbered sets; gives them with their number as the key, which makes their sums narrow.
SELECT number AS key, segment, items FROM {sets}

-- name: totals
-- Reads some of the sets' sums by customer; gives their totals. A basket without a customer counts as one.
SELECT key AS number, sum(if(stratum0 IS NULL, n, 1))::BIGINT AS customers, sum(value) AS value
FROM {sums}
GROUP BY key

-- name: with_totals
-- Reads sets, and their totals in parts; gives each set its totals.
SELECT sets.*, coalesce(customers, 0) AS customers, coalesce(value, 0) AS value
FROM {sets} AS sets
LEFT JOIN (SELECT number, sum(customers)::BIGINT AS customers, sum(value) AS value FROM {totals} GROUP BY number) USING (number)

-- name: buyers
-- Reads the sets' sums by customer; gives the rows to store.
SELECT key AS number, stratum0 AS customer, n::INTEGER AS n FROM {sums} WHERE stratum0 IS NOT NULL AND n > 0

-- name: changed_buyers
-- Reads the sets' sums by customer in a change; gives each with the customer's baskets before and after.
-- The stored rows are filtered first, so that the hash table is built on the change.
WITH old AS MATERIALIZED (
    SELECT buyers.rowid AS old_row, number, customer, n AS old_n
    FROM {buyers} AS buyers SEMI JOIN {change} ON number = key AND customer = stratum0
)
SELECT key, stratum0, old_row, coalesce(old_n, 0) AS old_n, coalesce(old_n, 0) + n AS n, value
FROM {change} LEFT JOIN old ON number = key AND customer = stratum0

-- name: add_totals
-- Reads the changed buyers, and adds those who have come or gone, and their value, to the totals.
UPDATE {totals} AS old
SET customers = old.customers + change.customers, value = old.value + change.value
FROM (
    SELECT key, sum(if(stratum0 IS NULL, n, sign(n) - sign(old_n))) AS customers, sum(value) AS value
    FROM {changed}
    GROUP BY key
) AS change
WHERE old.number = change.key

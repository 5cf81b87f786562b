-- A view's counts of segments, items and pairs. A pair's count is the sum of its rows in `pairs`,
-- which has at most one, and in `log`, which has one for each refresh that changed it.

-- name: add
-- Reads the counts of segments or items, and their change; adds the two, and keeps no count of 0.
MERGE INTO {counts} AS old
USING (SELECT {key}, n FROM {change} WHERE n != 0) AS change USING ({key})
WHEN MATCHED AND old.n + change.n = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET n = old.n + change.n
WHEN NOT MATCHED THEN INSERT BY NAME

-- name: nonzero_pairs
-- Reads the counts of pairs; returns them as they are stored.
SELECT first, second, n::BIGINT AS n FROM {pairs} WHERE n != 0

-- name: all_pairs
-- Returns each pair that occurs, with its count.
SELECT first, second, coalesce(old.n, 0) + coalesce(change.n, 0) AS n
FROM {pairs} AS old
FULL JOIN (SELECT first, second, sum(n)::BIGINT AS n FROM {log} GROUP BY first, second) AS change
    USING (first, second)
WHERE coalesce(old.n, 0) + coalesce(change.n, 0) != 0

-- name: changed_pairs
-- Reads a change that is already in the log; returns its pairs with their counts after and before.
SELECT first, second, sum(stored.n)::BIGINT AS n, sum(stored.n)::BIGINT - any_value(change.n) AS old_n
FROM (FROM {pairs} UNION ALL FROM {log}) AS stored
JOIN {change} AS change USING (first, second)
GROUP BY first, second

-- name: pairs_of
-- Reads some items; returns all their pairs in the same form, as unchanged.
SELECT first, second, sum(n)::BIGINT AS n, sum(n)::BIGINT AS old_n
FROM (FROM {pairs} UNION ALL FROM {log})
WHERE first IN (SELECT id FROM {items}) OR second IN (SELECT id FROM {items})
GROUP BY first, second

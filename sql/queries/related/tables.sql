-- A view's counts of segments, items and pairs. A pair's count is the sum of its rows in `pairs`,
-- which has at most one, and in `log`, which has one for each refresh that changed it.
-- Its `key` holds both ids, because a join on one stored column is twice as fast as one on two.

-- name: add
-- Reads the counts of segments or items, and their change; adds the two, and keeps no count of 0.
MERGE INTO {counts} AS old
USING (SELECT {key}, n FROM {change} WHERE n != 0) AS change USING ({key})
WHEN MATCHED AND old.n + change.n = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET n = old.n + change.n
WHEN NOT MATCHED THEN INSERT BY NAME

-- name: encode
-- Reads pairs (first, second, n); returns them as they are stored.
SELECT (first::BIGINT << 32) + second AS key, n::BIGINT AS n FROM {pairs} WHERE n != 0

-- name: decode
-- Reads stored pairs; returns them with the ids of their items.
SELECT (key >> 32)::INTEGER AS first, (key & 4294967295)::INTEGER AS second, * EXCLUDE (key)
FROM {pairs}

-- name: merged
-- Returns each pair that occurs, with its count.
SELECT key, coalesce(old.n, 0) + coalesce(change.n, 0) AS n
FROM {pairs} AS old
FULL JOIN (SELECT key, sum(n)::BIGINT AS n FROM {log} GROUP BY key) AS change USING (key)
WHERE coalesce(old.n, 0) + coalesce(change.n, 0) != 0

-- name: changed_pairs
-- Reads a change that is already in the log; returns its pairs with their counts after and before.
-- With an inner join, DuckDB might group all stored pairs before it joins them.
SELECT key, sum(n)::BIGINT AS n, sum(old_n)::BIGINT AS old_n
FROM (
    SELECT key, n, n AS old_n FROM (FROM {pairs} UNION ALL FROM {log}) SEMI JOIN {change} USING (key)
    UNION ALL
    SELECT key, 0, -n FROM {change}
)
GROUP BY key

-- name: pairs_of
-- Reads some items; returns all their pairs in the same form, as unchanged.
SELECT key, sum(n)::BIGINT AS n, sum(n)::BIGINT AS old_n
FROM (FROM {pairs} UNION ALL FROM {log})
WHERE (key >> 32) IN (SELECT id FROM {items}) OR (key & 4294967295) IN (SELECT id FROM {items})
GROUP BY key

-- Counts of the same itemsets in several parts of the baskets.

-- name: with_closed
-- Reads the sets that a search stored, and the closed sets that it found directly; returns both.
SELECT key, segment, items, n FROM {known}
UNION ALL
SELECT key, segment, items, n FROM {closed} ANTI JOIN {known} USING (key)

-- name: used_items
-- Reads sets and the item counts of all parts; returns the sets' items with their total counts.
-- `covers` is 3 because no item is required.
SELECT id, segment, 3::UTINYINT AS covers, coalesce(n, 0) AS n
FROM (SELECT DISTINCT unnest(items) AS id, segment FROM {sets})
LEFT JOIN (SELECT id, sum(n) AS n FROM {counts} GROUP BY id) USING (id)

-- name: reordered
-- Reads sets whose items are in the order of the part that found them; returns those of two or
-- more items, all in the one order that `items` has.
SELECT key, [item.id FOR item IN list_sort(list({{'position': position, 'id': id}}))] AS items
FROM (SELECT key, unnest(items) AS id FROM {sets} WHERE len(items) > 1)
JOIN {items} USING (id)
GROUP BY key

-- name: unknown
-- Reads sets and those that a part has counted; returns the rest.
SELECT * FROM {sets} ANTI JOIN {known} USING (key)

-- name: counts_table
SELECT 0 AS part, 0::UHUGEINT AS key, 0::BIGINT AS n LIMIT 0

-- name: counts
-- Reads sets and the three places where a part has counts; returns the counts that are not zero.
SELECT *
FROM (
    SELECT
        {part} AS part,
        sets.key,
        coalesce(
            known.n,
            counted.n,  -- if counted
            single.n
        ) AS n
    FROM {sets} AS sets
    LEFT JOIN {known} AS known ON known.key = sets.key
    LEFT JOIN {counted} AS counted ON counted.key = sets.key  -- if counted
    LEFT JOIN {item_counts} AS single ON single.id = if(len(sets.items) = 1, sets.items[1], NULL)
)
WHERE n > 0

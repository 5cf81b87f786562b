-- From frequent sets to the answer of `itemsets`.

-- name: answer
-- Reads sets with ordinals; returns them with the most frequent first, and then the shortest. The
-- count and the length are one number, because DuckDB sorts a short key much faster.
SELECT
    {items} AS itemset,
    n AS count,
    n / {baskets} AS support,
    lift,  -- if has_lift
    {more}
FROM {sets}
ORDER BY
    {segment}
    lift DESC, -- if by_lift
    n * 1048576 - len(ordinals) DESC,
    ordinals ASC

-- name: with_lift
-- Reads sets and the counts of single items; adds each set's support over the product of its items'
-- supports. One division of whole numbers keeps ties exact, but would overflow for a long set.
-- The natural join is on the item and, if the counts have that column, on the set's `launch`.
WITH sets AS MATERIALIZED (SELECT *, ({baskets})::DOUBLE AS total FROM {sets}),
item_counts AS (
    SELECT key, list_sort(list(item_n), 'ASC') AS counts
    FROM (SELECT * EXCLUDE (items), unnest(items) AS id FROM sets)
    NATURAL JOIN (
        SELECT * EXCLUDE (key, items, n), items[1] AS id, n::DOUBLE AS item_n
        FROM {counts}
        WHERE len(items) = 1
    )
    GROUP BY key
)
SELECT
    * EXCLUDE (total, counts),
    CASE
        WHEN len(counts) <= 16 THEN n * pow(total, len(counts) - 1) / list_product(counts)
        ELSE n / total * list_product([total / each FOR each IN counts])
    END AS lift
FROM sets
JOIN item_counts USING (key)

-- name: gaps
-- Reads the frequent sets and those that pass the constraint; returns the longer sets that fail it.
SELECT key, items FROM {frequent} ANTI JOIN {passing} USING (key) WHERE len(items) > 1

-- name: none_covered
-- The table of `subset_keys`, before any is found.
SELECT key, n FROM {sets} LIMIT 0

-- name: subset_keys
-- Reads sets; returns the key of each subset with one item fewer, and its supersets' highest count.
SELECT xor(key, code) AS key, max(member.n) AS n
FROM (SELECT key, n, unnest(items) AS id FROM {sets}) AS member
JOIN {items} USING (id)
GROUP BY 1

-- name: covered_gaps
-- Reads gaps and `subset_keys`; returns the gaps among the subsets, with their supersets' count.
SELECT key, items, n FROM {gaps} JOIN {subsets} USING (key)

-- name: uncovered
-- Reads sets and `subset_keys`; returns the sets that have no superset (the maximal ones) or, if
-- `any_count` is false, no superset with the same count (the closed ones).
SELECT own.*
FROM {sets} AS own
ANTI JOIN {covered} AS covered ON own.key = covered.key AND ({any_count} OR own.n = covered.n)

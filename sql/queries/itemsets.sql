-- From frequent sets to the answer of `itemsets`.

-- name: answer
-- Reads sets with ordinals; returns them with the most frequent first.
SELECT {items} AS itemset, n AS count, n / {baskets} AS support, {more}
FROM {sets}
ORDER BY {segment} n DESC, len(ordinals) ASC, ordinals ASC

-- name: gaps
-- Reads the frequent sets and those that pass the constraint; returns the longer sets that fail it.
SELECT key, items FROM {frequent} ANTI JOIN {passing} USING (key) WHERE len(items) > 1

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

-- Bounding the counts of untracked sets without mining. `maintenance/fringe.py` explains the method.
--
-- An *occurrence* is a set in one basket: its `key`, its last item's `id` and `line`, the number of
-- `later` lines that the basket has, the basket's `weight`, and whether the set `is_tracked`.

-- name: empty
-- The table of the fringe. A set's count is at most the base plus its `excess`.
SELECT 0::UHUGEINT AS key, 0 AS id, 0::BIGINT AS excess LIMIT 0

-- name: lines
-- Reads baskets; numbers their lines consecutively, in the order that items have in a set. A line is
-- the occurrence of one item or, if the baskets have stems, of the stem followed by that item. A set
-- with an item that is no more frequent than the base needs no count, unless it is tracked.
WITH useful AS (
    SELECT id, code, position
    FROM {items}
    WHERE covers IS NOT NULL AND (n > {base} OR id IN (SELECT unnest(items) FROM {sets}))
),
lines AS MATERIALIZED (
    SELECT
        code AS key, -- unless has_stems
        xor(stem, code) AS key, -- if has_stems
        code,
        id,
        weight::TINYINT AS weight,
        basket,
        row_number() OVER (ORDER BY basket, position)::INTEGER AS line
    FROM (
        SELECT * EXCLUDE (items), unnest(items) AS id
        FROM (SELECT row_number() OVER ()::INTEGER AS basket, * FROM {baskets})
    )
    JOIN useful USING (id)
    WHERE position > stem_position -- if has_stems
)
SELECT key, code, id, line, last_line - line AS later, weight, true AS is_tracked
FROM lines
JOIN (SELECT basket, max(line) AS last_line FROM lines GROUP BY basket) USING (basket)

-- name: count_extensions
-- Reads occurrences; gives the number of rows that `extend` would make.
SELECT coalesce(sum(later), 0) FROM {occurrences} WHERE is_tracked

-- name: extend
-- Reads occurrences; extends those of tracked sets by each later item of their basket.
SELECT xor(prefix, code) AS key, id, line, later, weight, xor(prefix, code) IN (SELECT key FROM {sets}) AS is_tracked
FROM (
    SELECT key AS prefix, unnest(range(line + 1, line + later + 1))::INTEGER AS line
    FROM {occurrences}
    WHERE is_tracked AND later > 0
)
JOIN {lines} USING (line)

-- name: counts
-- Reads occurrences; gives the net count of each tracked set.
SELECT key, sum(weight)::BIGINT AS n FROM {occurrences} WHERE is_tracked GROUP BY key

-- name: add_excess
-- Reads occurrences; adds to each untracked set's excess what it gained beyond the base's `rise`.
MERGE INTO {fringe} AS stored
USING (
    SELECT key, id, sum(weight)::BIGINT - {rise} AS excess
    FROM {occurrences}
    WHERE NOT is_tracked
    GROUP BY key, id
    HAVING excess > 0
) AS gained ON stored.key = gained.key
WHEN MATCHED THEN UPDATE SET excess = stored.excess + gained.excess
WHEN NOT MATCHED THEN INSERT

-- name: trimmed
-- Gives the fringe as it is after a `rise` of the base.
SELECT * REPLACE (excess - {rise} AS excess) FROM {fringe} WHERE excess > {rise}

-- name: extent
SELECT count(*), coalesce(max(excess), 0) FROM {fringe}

-- name: with_items
-- Reads keys and last items of sets whose prefix is tracked; gives them as rows for the table of sets.
SELECT found.*, 0 AS segment, list_append(prefix.items, id) AS items, len(prefix.items) AS depth, last.covers AS spare
FROM {found} AS found
JOIN {items} AS last USING (id)
JOIN (SELECT key, items FROM {sets} UNION ALL SELECT code, [id] FROM {items}) AS prefix
    ON prefix.key = xor(found.key, last.code)
WHERE len(prefix.items) < {max_size}

-- name: count_roots
-- Reads sets; gives the number of baskets that `containing` has to test for them.
SELECT sum(n) FROM (SELECT items[1] AS id FROM {risen}) JOIN {items} USING (id)

-- name: containing
-- Reads all baskets and some sets; gives each basket once for each of those sets that it contains,
-- with that set as its stem.
SELECT stem, stem_position, items, 1 AS weight
FROM (SELECT items, unnest(items) AS root FROM {baskets})
JOIN (
    SELECT key AS stem, position AS stem_position, items[1] AS root, items[2:] AS others
    FROM {risen} JOIN {items} USING (id)
) USING (root)
WHERE if(list_contains(items, others[1]), list_bool_and([list_contains(items, other) FOR other IN others]), false)

-- name: with_counts
-- Reads sets and the result of `containing`; gives the sets with their counts.
SELECT risen.*, coalesce(n, 0) AS n
FROM {risen} AS risen
LEFT JOIN (SELECT stem AS key, count(*) AS n FROM {containing} GROUP BY stem) USING (key)

-- name: above_base
-- Reads all occurrences of some sets; gives those sets whose count is above the base.
SELECT key, id, count(*) AS n FROM {occurrences} GROUP BY key, id HAVING n > {base}

-- name: excess_of
-- Reads counted sets; gives the fringe's rows for those whose count is below `least`.
SELECT key, id, n - {base} AS excess FROM {counted} WHERE n < {least}

-- name: tracked_now
-- Reads occurrences; gives those of the counted sets that reach `least`.
SELECT * REPLACE (true AS is_tracked) FROM {occurrences} WHERE key IN (SELECT key FROM {counted} WHERE n >= {least})

-- Bounding the counts of untracked sets without mining. `maintenance/fringe.py` explains the method.

-- name: empty
-- The table of the fringe. A set's count is at most the base plus its `excess`.
SELECT 0::UHUGEINT AS key, 0 AS id, 0::BIGINT AS excess LIMIT 0

-- name: lines
-- Reads baskets; numbers their lines consecutively, in the order that items have in a set, and gives
-- each the number of `later` lines in its basket. A set with an item that is no more frequent than
-- the base needs no count unless it is tracked, so most such items are left out.
WITH useful AS (
    SELECT id, code, position
    FROM {items}
    WHERE covers IS NOT NULL AND (n > {base} OR id IN (SELECT unnest(items) FROM {sets}))
),
numbered AS MATERIALIZED (
    SELECT
        basket,
        code,
        id,
        weight::TINYINT AS weight, -- unless has_stems
        stem, -- if has_stems
        row_number() OVER (ORDER BY basket, position)::INTEGER AS line
    FROM (
        SELECT * EXCLUDE (items), unnest(items) AS id
        FROM (SELECT row_number() OVER ()::INTEGER AS basket, * FROM {baskets})
    )
    JOIN useful USING (id)
    WHERE position >= stem_position -- if has_stems
)
SELECT numbered.*, last_line - line AS later
FROM numbered
JOIN (SELECT basket, max(line) AS last_line FROM numbered GROUP BY basket) USING (basket)

-- name: walk
-- Reads the table `lines` of `walks`. Starts from the items of one `part`, and extends each tracked set
-- in each basket by each later item. Gives the net count of each tracked set, and of each other set
-- unless it is within the base's `rise`. If a step would make more than `room` rows, the walk stops
-- and gives a row that has no key.
WITH RECURSIVE walk AS (
    SELECT code AS key, id, line, weight, 1 AS size, true AS is_tracked, if({max_size} > 1, later, 0) AS later
    FROM lines
    WHERE id % {parts} = {part}
    UNION ALL (
        SELECT key, id, line, weight, size, is_tracked, if(is_tracked AND size < {max_size}, later, 0)
        FROM (
            SELECT xor(prefix, code) AS key, *, xor(prefix, code) IN (SELECT key FROM {sets}) AS is_tracked
            FROM (
                SELECT key AS prefix, size + 1 AS size, unnest(range(line + 1, line + later + 1))::INTEGER AS line
                FROM walk
                WHERE later > 0 AND (SELECT sum(later) FROM walk) <= {room}
            )
            JOIN lines USING (line)
        )
        UNION ALL
        SELECT NULL, NULL, NULL, NULL, 2, true, 0 FROM walk HAVING sum(later) > {room}
    )
)
SELECT key, id, is_tracked, {total} AS n
FROM walk
WHERE size > 1
GROUP BY key, id, is_tracked
HAVING is_tracked OR abs(n) > {rise}

-- name: walks
-- Reads the increment's lines, and runs a `walk` for each thread. Gives their rows and one more, or no
-- rows at all if one of them stopped.
WITH lines AS MATERIALIZED {lines}, counted AS MATERIALIZED {walks}
SELECT *
FROM (FROM counted UNION ALL SELECT NULL, NULL, NULL, NULL)
WHERE NOT EXISTS (FROM counted WHERE key IS NULL)

-- name: add_excess
-- Reads the result of `walks`; adds to each untracked set's excess what it gained beyond the `rise`.
-- An excess is never negative, because a set's gains are not seen while one of its items is rare.
MERGE INTO {fringe} AS stored
USING (SELECT key, id, n - {rise} AS excess FROM {walked} WHERE NOT is_tracked) AS gained
    ON stored.key = gained.key
WHEN MATCHED THEN UPDATE SET excess = greatest(stored.excess + gained.excess, 0)
WHEN NOT MATCHED AND gained.excess > 0 THEN INSERT

-- name: trimmed
-- Gives the fringe as it is once the base has risen by 1.
SELECT * REPLACE (excess - 1 AS excess) FROM {fringe} WHERE excess > 1

-- name: ceiling
SELECT {base} + coalesce(max(excess), 0) AS n FROM {fringe}

-- name: risen
-- Gives the sets whose bound has reached the threshold, as rows for the table of sets.
SELECT
    fringe.key,
    0 AS segment,
    list_append(prefix.items, id) AS items,
    len(prefix.items) AS depth,
    last.covers AS spare,
    last.position AS last_position
FROM {fringe} AS fringe
JOIN {items} AS last USING (id)
JOIN (SELECT key, items FROM {sets} UNION ALL SELECT code, [id] FROM {items}) AS prefix
    ON prefix.key = xor(fringe.key, last.code)
WHERE {base} + excess >= {threshold}

-- name: count_tests
-- Reads sets; gives the number of times that `containing` has to test a basket for them, which also
-- bounds its rows. It tests the baskets of a first item for each second item, and the baskets of those
-- two for each longer set that begins with them.
SELECT coalesce(sum(n), 0)
FROM (
    SELECT n FROM (SELECT DISTINCT items[1] AS id, items[2] FROM {risen}) JOIN {items} USING (id)
    UNION ALL
    SELECT n FROM (SELECT items[1:2] AS items FROM {risen}) JOIN {sets} USING (items)
)

-- name: containing
-- Reads all baskets and the risen sets; gives each basket once for each of those that it contains.
-- That set is its `stem`. Few baskets have a stem's first two items, and only those are tested for the
-- others. `list_has_all` would be ten times slower than that test.
SELECT stem, stem_position, items
FROM (
    SELECT root, second, items
    FROM (SELECT items, unnest(items) AS root FROM {baskets})
    JOIN (SELECT DISTINCT items[1] AS root, items[2] AS second FROM {risen}) USING (root)
    WHERE list_contains(items, second)
    OFFSET 0
)
JOIN (
    SELECT key AS stem, last_position AS stem_position, items[1] AS root, items[2] AS second, items[3:] AS others
    FROM {risen}
) USING (root, second)
WHERE coalesce(list_bool_and([list_contains(items, other) FOR other IN others]), true)

-- name: above_base
-- Reads the result of `containing`; leaves out the stems that are no more frequent than the base.
SELECT * FROM {containing} WHERE stem IN (SELECT stem FROM {containing} GROUP BY stem HAVING count(*) > {base})

-- name: with_counts
-- Reads the risen sets and the result of `containing`; gives the sets with their counts.
SELECT risen.*, coalesce(n, 0) AS n
FROM {risen} AS risen
LEFT JOIN (SELECT stem AS key, count(*) AS n FROM {containing} GROUP BY stem) USING (key)

-- name: extensions
-- Reads the lines of `above_base`, from each stem's last item on. Counts the sets that extend a stem
-- by one later item, and extends those that reach `least` in their turn. Gives those above the base,
-- with the `work` of extending them. It stops after the first step whose work is more than `room`.
WITH RECURSIVE lines AS MATERIALIZED {lines},
walk AS (
    SELECT key, items, line, later, 0 AS step, count(*) OVER (PARTITION BY key) AS n
    FROM lines JOIN {risen} ON key = stem AND id = items[-1]
    UNION ALL
    SELECT * REPLACE (if(n >= {least}, later, 0) AS later)
    FROM (
        SELECT
            xor(prefix, code) AS key,
            list_append(items, id),
            line,
            later,
            step + 1,
            count(*) OVER (PARTITION BY xor(prefix, code)) AS n
        FROM (
            SELECT key AS prefix, items, step, unnest(range(line + 1, line + later + 1))::INTEGER AS line
            FROM walk
            WHERE len(items) < {max_size} AND (SELECT sum(later) FROM walk) <= {room}
        )
        JOIN lines USING (line)
    )
    WHERE n > {base}
)
SELECT key, 0 AS segment, items, len(items) - 1 AS depth, 3 AS spare, n, step, sum(later) AS work
FROM walk
GROUP BY key, items, n, step

-- name: most_work
-- Reads the result of `extensions`; gives the work of its largest step.
SELECT coalesce(max(work), 0) FROM (SELECT sum(work) AS work FROM {extensions} GROUP BY step)

-- name: after_pass
-- Reads the result of `extensions`. The risen sets leave the fringe, and their untracked extensions join it.
DELETE FROM {fringe} WHERE {base} + excess >= {threshold};

INSERT INTO {fringe} SELECT key, items[-1], n - {base} FROM {extensions} WHERE step > 0 AND n < {least};

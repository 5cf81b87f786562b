-- Apriori's join and prune, within a constrained space.

-- name: supported
-- Reads sets; gives those whose subsets in the space, one item smaller, are all expanded.
-- A set that joins two parents is not checked against them again.
WITH unsupported AS (
    SELECT set_row
    FROM (
        SELECT set_row, xor(key, code) AS subset
        FROM (
            SELECT rowid AS set_row, key, spare, unnest(items[:if(depth > 1, -3, -2)]) AS id
            FROM {sets}
        )
        JOIN {items} USING (id)
        WHERE covers & spare = covers
    )
    ANTI JOIN {expanded} AS expanded ON expanded.key = subset
)
SELECT * FROM {sets} AS sets ANTI JOIN unsupported ON set_row = sets.rowid

-- name: without_conflicts
-- Reads sets, and pairs of items that conflict; gives the sets that contain no such pair.
SELECT *
FROM {sets}
ANTI JOIN (
    SELECT key
    FROM (SELECT key, items, unnest(items) AS first FROM {sets})
    JOIN {conflicts} USING (first)
    WHERE list_contains(items, second)
) USING (key)

-- name: parents
-- Reads expanded sets, and adds the columns of the last item, and `prefix`, the key of the set
-- without it. `parent_n` is the count of the first item, which for a pair is that of its prefix.
SELECT
    key,
    sets.segment,
    items,
    spare,
    sets.n,
    first.n AS parent_n,
    xor(key, last.code) AS prefix,
    last.id AS last_id,
    last.code AS last_code,
    last.covers AS last_covers,
    last.position AS last_position
FROM {sets} AS sets
JOIN {items} AS first ON first.id = items[1]
JOIN {items} AS last ON last.id = items[-1]

-- name: count_joins
-- Reads parents; gives how many pairs of them share a prefix.
SELECT coalesce(sum(siblings * (siblings - 1) // 2), 0)
FROM (SELECT count(*) AS siblings FROM {parents} GROUP BY prefix)

-- name: with_siblings
-- Reads parents; gives those that share their prefix with another.
SELECT items FROM {parents} WHERE prefix IN (SELECT prefix FROM {parents} GROUP BY prefix HAVING count(*) > 1)

-- name: sibling_pairs
-- Reads parents; gives the rows of each two that share a prefix.
SELECT a.set_row AS first, b.set_row AS second
FROM {parents} AS a
JOIN {parents} AS b ON a.prefix = b.prefix AND a.last_position < b.last_position

-- name: unions
-- Reads pairs of parents; gives their unions, each with the count of the parent that it extends.
SELECT
    xor(a.key, b.last_code) AS key,
    a.segment,
    list_append(a.items, b.last_id) AS items,
    {depth} AS depth,
    a.spare | b.last_covers AS spare,
    a.key AS prefix,
    a.n AS parent_n,
    b.last_id,
    b.last_code,
    b.last_covers,
    b.last_position,
    {count}
FROM {pairs} AS pair
JOIN {parents} AS a ON a.set_row = first
JOIN {parents} AS b ON b.set_row = second

-- name: count_tracked
-- Reads counted sets; gives how many are frequent, and how many others reach the tracking threshold.
SELECT count(*) FILTER (n >= threshold), count(*) FILTER (n < threshold)
FROM (SELECT n, {threshold} AS threshold FROM {sets} WHERE n >= {tracking})

-- name: first_left_out
-- Reads counted sets, and orders them by the ratio of count to threshold. Returns the count and the
-- threshold of the set that comes after the first `kept`.
SELECT n, {threshold} AS threshold
FROM {sets}
WHERE n >= {tracking}
ORDER BY n / threshold DESC
LIMIT 1 OFFSET {kept}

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

-- name: numbered
-- Reads a table of parents; gives one batch of them, numbered consecutively. Within a transaction,
-- rowids are near 2⁵⁵, which leaves no room for an item in the same 64 bits.
SELECT (rowid % 1000000000)::INTEGER AS set_row, *
FROM {parents}
WHERE {batches} = 1 OR hash(prefix) % {batches} = {batch}

-- name: sibling_pairs
-- Reads parents. For each two that share a prefix, returns the first's row and the second's last item.
SELECT a.set_row AS parent, b.last_id AS id
FROM {parents} AS a
JOIN {parents} AS b ON a.prefix = b.prefix AND a.last_position < b.last_position

-- name: unions
-- Reads extensions, each a parent's row and an item. Returns the parents with those items added.
-- `flatten` is five times as fast as `list_append`.
SELECT
    xor(key, code) AS key,
    parents.segment,
    flatten([items, [id]]) AS items,
    {depth}::SMALLINT AS depth,
    spare | covers AS spare,
    extensions.n, -- if has_counts
    key AS prefix,
    parents.n AS parent_n,
    id AS last_id,
    code AS last_code,
    position AS last_position
FROM {extensions} AS extensions
JOIN {parents} AS parents ON set_row = parent
JOIN {items} USING (id)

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

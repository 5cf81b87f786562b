-- Perfect extensions. A node is a set that the search reached, with the items that extend it perfectly.

-- name: first_nodes
-- Reads the level at which pruning starts; gives its sets as nodes with no perfect extensions.
SELECT key, segment, items, n, []::STRUCT(id INTEGER, code UHUGEINT)[] AS perfect FROM {sets}

-- name: nodes
-- Reads one level's nodes and the next level's sets; gives the nodes with their own perfect
-- extensions after those that they inherited.
SELECT
    key,
    segment,
    items,
    node.n,
    flatten([perfect, own]) AS perfect,
    len(perfect) AS inherited,
    coalesce(children, 0) = 0 AS is_leaf
FROM {nodes} AS node
LEFT JOIN (
    SELECT
        prefix AS key,
        list({{'id': last_id, 'code': last_code}}) FILTER (n = parent_n) AS own,
        count(*) FILTER (n < parent_n) AS children
    FROM {sets}
    GROUP BY prefix
) USING (key)

-- name: closable
-- Reads nodes and the next level's sets. Drops each node that has a perfect extension which comes
-- before its last item, because the search cannot reach a closed set from it.
SELECT *
FROM {nodes}
WHERE (key, n) NOT IN (
    SELECT xor(key, code) AS key, member.n
    FROM (SELECT key, n, unnest(items[:-2]) AS id FROM {sets}) AS member
    JOIN {items} USING (id)
)

-- name: children
-- Reads nodes and the next level's sets; gives each set the perfect extensions of its prefix.
SELECT child.key, child.segment, child.items, child.n, perfect
FROM {sets} AS child
JOIN {nodes} AS node ON prefix = node.key

-- name: count_implied
-- Reads nodes; gives the number of rows that `implied` would return for them.
SELECT sum(2 ** least(len(perfect), 99) - 1 - (len(perfect) - inherited)) FROM {nodes}

-- name: implied
-- Reads nodes; gives each combined with every subset of its perfect extensions. The search has
-- already counted the empty subset and each single extension that is not inherited.
SELECT
    xor(key, list_bit_xor(list_filter(codes, lambda _, place: (choice >> place) & 1 = 1))) AS key,
    segment,
    flatten([items, list_filter(ids, lambda _, place: (choice >> place) & 1 = 1)]) AS items,
    NULL AS depth,
    0 AS spare,
    n
FROM (
    SELECT *, unnest(range(2, 2 << len(ids), 2)) AS choice
    FROM (
        SELECT *, [item.id FOR item IN perfect] AS ids, [item.code FOR item IN perfect] AS codes
        FROM {nodes}
        OFFSET 0
    )
)
WHERE choice & (choice - 1) != 0 OR choice < 2 << inherited

-- name: closures
-- Reads nodes; gives each with all its perfect extensions, and a 64-bit hash signature of its items.
SELECT *, list_bit_or([1::UBIGINT << (id & 63)::UTINYINT FOR id IN items]) AS signature
FROM (
    SELECT
        xor(key, coalesce(list_bit_xor([item.code FOR item IN perfect]), 0)) AS key,
        segment,
        flatten([items, [item.id FOR item IN perfect]]) AS items,
        NULL AS depth,
        0 AS spare,
        n
    FROM {nodes}
)

-- name: without_subsets
-- Reads closures; drops each that is a subset of another. `columns` is `id, n` if that one must have
-- the same count (closed sets), and `id` if not (maximal sets).
WITH possible_subsets AS (
    SELECT own.key, other.key AS other_key
    FROM (SELECT key, n, signature, len(items) AS size, items[1] AS id FROM {sets}) AS own
    JOIN (SELECT key, n, signature, len(items) AS size, unnest(items) AS id FROM {sets}) AS other
        USING ({columns})
    WHERE own.size < other.size AND own.signature & other.signature = own.signature
)
SELECT *
FROM {sets}
WHERE key NOT IN (
    SELECT own.key
    FROM possible_subsets
    JOIN {sets} AS own USING (key)
    JOIN {sets} AS other ON other.key = other_key
    WHERE list_has_all(other.items, own.items)
)

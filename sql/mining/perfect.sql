-- Perfect extensions. A node is a set that the search reached, with the items that extend it perfectly.

-- name: nodes
-- Reads one level's nodes and the next level's sets; gives the nodes with their own perfect
-- extensions after those that they inherited.
SELECT
    key,
    segment,
    items,
    node.n,
    perfect || coalesce(own, []) AS perfect,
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
WHERE {is_useful}

-- name: unclosable
-- Reads a level's sets; gives the subsets that an item extends perfectly, though it comes before
-- their last. No closed set grows from those.
SELECT xor(key, code) AS key, member.n
FROM (SELECT key, n, unnest(items[:-2]) AS id FROM {sets}) AS member
JOIN {items} USING (id)

-- name: implied
-- Reads nodes; gives each with every choice of its perfect extensions, but for those that the
-- search has counted: none of them, or a single one of its own.
SELECT
    xor(key, list_bit_xor(list_filter(codes, lambda _, place: (choice >> place) & 1 = 1))) AS key,
    segment,
    items || list_filter(ids, lambda _, place: (choice >> place) & 1 = 1) AS items,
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
-- Reads nodes; gives each with all its perfect extensions, and a word with a bit for each item.
SELECT *, list_bit_or([1::UBIGINT << (id & 63)::UTINYINT FOR id IN items]) AS signature
FROM (
    SELECT
        xor(key, coalesce(list_bit_xor([item.code FOR item IN perfect]), 0)) AS key,
        segment,
        items || [item.id FOR item IN perfect] AS items,
        NULL AS depth,
        0 AS spare,
        n
    FROM {nodes}
)

-- name: uncovered
-- Reads closures; gives those that lie in no other with the same `alike` columns.
WITH suspects AS (
    SELECT own.key, other.key AS other_key
    FROM (SELECT key, n, signature, len(items) AS size, items[1] AS id FROM {sets}) AS own
    JOIN (SELECT key, n, signature, len(items) AS size, unnest(items) AS id FROM {sets}) AS other
        USING ({alike})
    WHERE own.size < other.size AND own.signature & other.signature = own.signature
)
SELECT *
FROM {sets}
WHERE key NOT IN (
    SELECT own.key
    FROM suspects
    JOIN {sets} AS own USING (key)
    JOIN {sets} AS other ON other.key = other_key
    WHERE list_has_all(other.items, own.items)
)

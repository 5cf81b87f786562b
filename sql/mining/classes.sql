-- Which baskets hold which sets, found once for each class of like baskets. See `mining/measures/classes.py`.

-- name: masks
-- Reads sets; gives each first item a bit for itself and for each of its partners. Where there are
-- more ids than bits, a few other items slip through, which no set then asks for.
SELECT root, md5_number('root ' || root) AS salt, bitstring_agg(id & {last_bit}, 0, {last_bit}) AS mask
FROM (SELECT DISTINCT items[1] AS root, unnest(items) AS id FROM {sets})
GROUP BY root

-- name: cuts
-- Reads baskets; gives each one once for each first item that it holds with a partner, with its
-- `cut` and the key of that.
SELECT xor(salt, list_bit_xor(list_select({codes}, cut))) AS class, root, cut, {carried}
FROM (
    SELECT salt, root, list_filter(items, lambda id: get_bit(mask, id & {last_bit})::BOOLEAN) AS cut, {carried}
    FROM (SELECT unnest(items) AS root, items, {carried} FROM {baskets})
    JOIN {masks} USING (root)
    OFFSET 0
)
WHERE len(cut) > 1

-- name: singles
-- Reads baskets; gives each one once for each set of one item that it holds.
SELECT node, id, {carried}
FROM (SELECT unnest(items) AS id, {carried} FROM {baskets})
JOIN (SELECT node, id FROM {trie} WHERE size = 1 AND key IS NOT NULL) USING (id)

-- name: trie
-- Reads sets; gives a node for each way that one begins, with its parent and its last item. A node
-- that is a whole set has the set's key.
WITH nodes AS MATERIALIZED (
    SELECT row_number() OVER ()::INTEGER AS node, prefix, max(key) FILTER (prefix = items) AS key
    FROM (SELECT key, items, items[:size] AS prefix FROM (SELECT *, unnest(range(1, len(items) + 1)) AS size FROM {sets}))
    GROUP BY prefix
)
SELECT own.node, above.node AS parent, own.prefix[-1] AS id, len(own.prefix) AS size, own.key
FROM nodes AS own
LEFT JOIN nodes AS above ON above.prefix = own.prefix[:-2]

-- name: first_nodes
-- Reads the classes' members; gives the nodes of one item that each class holds.
SELECT class, node, amount FROM {members} JOIN {trie} USING (id) WHERE size = 1 AND id = root

-- name: second_nodes
-- The same for two items. A first item has many children, but a class has few members.
SELECT class, trie.node, held.amount + member.amount AS amount
FROM {held} AS held
JOIN {members} AS member USING (class)
JOIN (SELECT * FROM {trie} WHERE size = 2) AS trie ON parent = held.node AND trie.id = member.id

-- name: later_nodes
-- Reads the nodes that each class holds; gives those of their children that it holds too.
SELECT class, node, before + amount AS amount
FROM (
    SELECT class, trie.node, id, amount AS before
    FROM {held} AS held
    JOIN (SELECT * FROM {trie} WHERE size = {size}) AS trie ON parent = held.node
    OFFSET 0
)
JOIN {members} USING (class, id)

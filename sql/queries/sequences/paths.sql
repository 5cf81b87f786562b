-- Counting in histories whose baskets have one item each, with one bit for each customer.
-- `paths.py` explains the method. A `node` is the nth occurrence of an item in a block of 63
-- histories, and is odd if their weight is -1.

-- name: transitions
-- Reads events; gives the histories in which an item's first occurrence after a node is
-- `next_node`. An `edge` is that node and the item in one number. With a tree, it gives only the
-- pairs that can be consecutive steps of a candidate.
WITH pairs AS (SELECT items[1] AS first, item AS second FROM {tree} WHERE size = 2 AND is_expanded) -- if tree
SELECT earlier.node * {item_ids} + later.item AS edge, later.node AS next_node, bit_or(later.flag) AS bits
FROM {events} AS earlier JOIN {events} AS later USING (history)
WHERE earlier.visit < later.visit AND earlier.visit >= later.previous
    AND earlier.item IN (SELECT first FROM pairs) AND later.item IN (SELECT second FROM pairs) -- if tree
    AND earlier.item::BIGINT * {item_ids} + later.item IN (SELECT first::BIGINT * {item_ids} + second FROM pairs) -- if tree
GROUP BY edge, next_node

-- name: sequences
-- Reads anchors; gives the sequences that get a new step, in the columns that candidates have.
SELECT anchor // 2 AS id, parent AS anchor, item FROM {anchors} AS anchors WHERE anchors.anchor % 2 = 1

-- name: first_states
-- Reads events and sequences of one item; gives the histories that have each.
SELECT id, node, bit_or(flag) AS bits
FROM {events} JOIN {sequences} USING (item)
WHERE previous < 0
GROUP BY id, node

-- name: matches
-- Reads states and candidates; gives the state of each candidate.
SELECT *
FROM (
    SELECT id, next_node AS node, tried.bits & transitions.bits AS bits
    FROM (
        SELECT candidates.id, node * {item_ids} + item AS edge, bits
        FROM {states} AS states JOIN {candidates} AS candidates ON anchor = 2 * states.id + 1
        {streamed}
    ) AS tried
    JOIN {transitions} AS transitions USING (edge)
    OFFSET 0
)
WHERE bits != 0

-- name: count
-- Reads matches. A history is in at most one of a sequence's rows, so their bits simply add up.
SELECT id AS key, sum((1 - 2 * (node & 1)) * bit_count(bits))::BIGINT AS n FROM {matches} GROUP BY id

-- name: count_successors
-- Reads states and events; counts every extension, without a list of candidates. The event at
-- which a sequence ends in a history is paired with the next occurrence there of every item.
SELECT anchor_key + later.item AS key, sum(weight)::BIGINT AS n
FROM (
    SELECT (2 * id::BIGINT + 1) << 31 AS anchor_key, history, visit, 1 - 2 * (node & 1) AS weight
    FROM {events} JOIN {states} USING (node)
    WHERE flag & bits != 0
) AS ends
JOIN {events} AS later USING (history)
WHERE ends.visit < later.visit AND ends.visit >= later.previous
GROUP BY key

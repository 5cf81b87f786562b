-- Counting in histories whose baskets have one item each, with one bit for each customer.
-- `paths.py` explains the method. A `node` is the nth occurrence of an item in a block of 63
-- histories, and is odd if their weight is -1.

-- name: events
-- Reads occurrences; gives each its node, and the visit at which its item occurred before.
SELECT
    word, history, visit, item,
    lag(visit, 1, -1) OVER repeats AS previous,
    ((history // 63)::BIGINT * {item_ids} + item) * {nodes_per_item}
        + 2 * (row_number() OVER repeats - 1) + (weight < 0)::INTEGER AS node,
    1::BIGINT << (history % 63) AS flag
FROM {occurrences}
WINDOW repeats AS (PARTITION BY history, item ORDER BY visit ASC)

-- name: successors
-- Reads some events and all; pairs each of the former with the next occurrence of every item.
SELECT earlier.*, later.item AS next_item, later.node AS next_node
FROM {earlier} AS earlier JOIN {events} AS later USING (history)
WHERE earlier.visit < later.visit AND earlier.visit >= later.previous

-- name: of_expanded_pairs
-- Reads successors and the tree; gives those that can be consecutive steps of a candidate.
SELECT *
FROM {successors}
WHERE item::BIGINT * {item_ids} + next_item
    IN (SELECT items[1]::BIGINT * {item_ids} + item FROM {tree} WHERE size = 2 AND is_expanded)

-- name: transitions
-- Reads successors; gives the histories in which an item's first occurrence after a node is
-- `next_node`. An `edge` is that node and the item in one number.
SELECT node * {item_ids} + next_item AS edge, next_node, bit_or(flag) AS bits
FROM {successors}
GROUP BY edge, next_node

-- name: first_states
-- Reads events and the anchors of single items; gives the histories that have each item.
SELECT anchor, node, bit_or(flag) AS bits
FROM {events} JOIN {anchors} USING (item)
WHERE previous < 0 AND anchor % 2 = 1
GROUP BY anchor, node

-- name: matches
-- Reads states and candidates; gives the state of each candidate.
SELECT *
FROM (
    SELECT extension, next_node AS node, tried.bits & transitions.bits AS bits
    FROM (
        SELECT extension, node * {item_ids} + item AS edge, bits
        FROM {states}
        JOIN (SELECT anchor, item, (anchor::BIGINT << 31) + item AS extension FROM {candidates}) USING (anchor)
        {streamed}
    ) AS tried
    JOIN {transitions} AS transitions USING (edge)
    OFFSET 0
)
WHERE bits != 0

-- name: ends
-- Reads states and events; gives the event at which each anchor's sequence ends in each history.
SELECT anchor, history, visit, node FROM {events} JOIN {states} USING (node) WHERE flag & bits != 0

-- name: count_successors
-- Reads the successors of those; counts every extension, without a list of candidates.
SELECT (anchor::BIGINT << 31) + next_item AS extension, sum(1 - 2 * (node & 1))::BIGINT AS n
FROM {successors}
GROUP BY extension

-- name: states
-- Reads matches; gives those of some anchors' sequences as the anchors' states.
SELECT anchor, node, bits
FROM {matches}
JOIN (SELECT anchor, (parent::BIGINT << 31) + item AS extension FROM {anchors} WHERE anchor % 2 = 1) USING (extension)

-- name: count
-- Reads matches. A history is in at most one of a sequence's rows, so their bits simply add up.
SELECT extension, sum((1 - 2 * (node & 1)) * bit_count(bits))::BIGINT AS n
FROM {matches}
GROUP BY extension

-- What is common to all ways of counting sequences.
-- An anchor is 2 * id for adding an item to the last step of sequence `id`, and 2 * id + 1 for
-- starting a new step after it. A count has a `key`, which is either a sequence's id, or an anchor
-- and an item in one number, since a grouping on one number takes half the time.

-- name: both_anchors
-- Reads sequences; gives the anchors by which they can be extended.
SELECT 2 * id + 1 AS anchor FROM {sequences} WHERE steps < {max_steps} AND may_continue
UNION ALL SELECT 2 * id FROM {sequences} -- if has_wide_baskets

-- name: own
-- Reads candidates; gives their anchors.
SELECT DISTINCT anchor, false AS precedes_new_step FROM {candidates}

-- name: ancestors
-- Reads candidates and the tree; gives their anchors, and all those that these are derived from.
WITH RECURSIVE needed (anchor, precedes_new_step) AS (
    SELECT DISTINCT anchor, false FROM {candidates}
    UNION
    SELECT tree.anchor, precedes_new_step OR needed.anchor % 2 = 1
    FROM needed JOIN {tree} AS tree ON id = needed.anchor // 2 AND size > 1
)
SELECT anchor, bool_or(precedes_new_step) AS precedes_new_step FROM needed GROUP BY anchor

-- name: anchors
-- Reads anchors and the tree; adds the anchor and the item that each one's sequence was made from.
SELECT
    needed.anchor, tree.anchor AS parent, item, size, precedes_new_step,
    steps + needed.anchor % 2 < {max_steps} AS keeps_deadline
FROM {needed} AS needed JOIN {tree} AS tree ON id = needed.anchor // 2

-- name: of_size
SELECT * FROM {rows} WHERE size = {size}

-- name: no_counts
SELECT 0::BIGINT AS key, 0::BIGINT AS n LIMIT 0

-- name: total
-- Reads the counts of sequences in all batches; adds them up.
SELECT key::INTEGER AS id, sum(n)::BIGINT AS n FROM {counts} GROUP BY id

-- name: extensions
-- Reads the counts of extensions in all batches; adds them up.
SELECT (key >> 31)::INTEGER AS anchor, (key & 2147483647)::INTEGER AS item, sum(n)::BIGINT AS n
FROM {counts}
GROUP BY key

-- name: singles
-- Reads sequences and the counts of items; gives the counts of the sequences of one item.
SELECT id, counts.n FROM {sequences} JOIN {counts} AS counts USING (anchor, item)

-- name: items
SELECT DISTINCT unnest(items) AS item FROM {sequences}

-- What is common to all ways of counting sequences.
-- An anchor is 2 * id for adding an item to the last step of sequence `id`, and 2 * id + 1 for
-- starting a new step after it.

-- name: anchors
-- Reads the tree and some anchors; gives those and their ancestors, down to sequences of `size`
-- items. Each comes with the anchor and the item that its own sequence was made from.
WITH RECURSIVE needed (anchor, precedes_new_step) AS (
    SELECT DISTINCT anchor, false FROM {anchors}
    UNION
    SELECT tree.anchor, precedes_new_step OR needed.anchor % 2 = 1
    FROM needed JOIN {tree} AS tree ON id = needed.anchor // 2 AND size > {size}
)
SELECT
    needed.anchor, tree.anchor AS parent, item, size, precedes_new_step,
    steps + needed.anchor % 2 < {max_steps} AS keeps_deadline
FROM (SELECT anchor, bool_or(precedes_new_step) AS precedes_new_step FROM needed GROUP BY anchor) AS needed
JOIN {tree} AS tree ON id = needed.anchor // 2 AND size >= {size}

-- name: streamed
-- The end of a subquery whose rows must stream through the next join. DuckDB builds a join's hash
-- table from the side that it expects to be smaller. This adds no rows, but a huge estimate.
UNION ALL BY NAME (SELECT NULL AS unused FROM range(1000000000000) LIMIT (SELECT 0))

-- name: no_counts
SELECT 0::BIGINT AS extension, 0::BIGINT AS n LIMIT 0

-- name: total
-- Reads the counts of all batches; adds them up.
SELECT (extension >> 31)::INTEGER AS anchor, (extension & 2147483647)::INTEGER AS item, sum(n)::BIGINT AS n
FROM {counts}
GROUP BY extension

-- The prefix tree of the sequences that have been counted.

-- name: root
-- Gives the tree's first row, the empty sequence, and so declares its columns.
SELECT
    0 AS id,
    0 AS anchor,                -- the sequence without its last item, and how that item is added
    0 AS item,                  -- the last item
    0 AS suffix,                -- the sequence without its first item
    0 AS base,                  -- the sequence without its last step
    0 AS segment,
    0 AS size,                  -- the number of items
    0 AS steps,
    []::INTEGER[] AS items,     -- step by step, and in the order of their ids within a step
    []::INTEGER[] AS starts,    -- the index in `items` at which each step starts
    true AS may_continue,       -- whether all of its items may be in `lhs`
    0::BIGINT AS n,             -- the count among the customers who have the required items
    NULL::BIGINT AS n_of_all,   -- the count among all, if items are required and a confidence needs it
    true AS is_expanded

-- name: allowed
-- Reads the items' facts; gives those that a sequence may have, and the sides that they may be on.
SELECT id AS item, segment, ({in_lhs}) IS TRUE AS in_lhs, ({in_rhs}) IS TRUE AS in_rhs
FROM {facts}
WHERE {in_s}

-- name: children
-- Reads extensions (anchor, item, suffix, n) and the items that the constraint allows; gives the
-- tree's rows for those that are well formed and within the limits on size.
WITH made AS (
    SELECT
        new.anchor,
        new.item,
        new.suffix,
        new.anchor % 2 = 1 AS is_new_step,
        if(is_new_step, prefix.id, prefix.base) AS base,
        allowed.segment,
        prefix.size + 1 AS size,
        prefix.steps + new.anchor % 2 AS steps,
        list_append(prefix.items, new.item) AS items,
        if(is_new_step, list_append(prefix.starts, prefix.size + 1), prefix.starts) AS starts,
        prefix.may_continue AND in_lhs AS may_continue,
        new.n,
        false AS is_expanded,
        in_rhs
    FROM {extensions} AS new
    JOIN {tree} AS prefix ON prefix.id = new.anchor // 2 AND prefix.size = {size} - 1
    JOIN {allowed} AS allowed ON allowed.item = new.item
    WHERE if(new.anchor % 2 = 1, prefix.may_continue, new.item > prefix.item)
)
SELECT ((SELECT max(id) FROM {tree}) + row_number() OVER ())::INTEGER AS id, * EXCLUDE (is_new_step, in_rhs)
FROM made
WHERE size <= {max_size}
    AND starts[-1] - 1 <= {max_lhs_size}
    AND (steps < {max_steps} OR (steps = {max_steps} AND in_rhs AND size - starts[-1] < {max_rhs_size}))

-- name: pairs
-- Reads counted extensions of single items; gives those by an expanded item, with their suffix.
SELECT pairs.anchor, item, second.id AS suffix, pairs.n
FROM {counts} AS pairs
JOIN (SELECT id, item FROM {tree} WHERE size = 1 AND is_expanded) AS second USING (item)

-- name: candidates
-- Reads the expanded sequences of one size; gives the extensions to count next.
-- This is the join of GSP: `a b c` needs `a b` and `b c`. As in SPADE it also needs its sibling
-- `a c`, except where leaving out the step `b` would widen a limited gap.
WITH expanded AS (
    SELECT id, anchor // 2 AS prefix, anchor % 2 AS kind, item, suffix
    FROM {tree}
    WHERE size = {size} AND is_expanded
)
SELECT 2 * head.id + tail.kind AS anchor, tail.item, tail.id AS suffix, 0::BIGINT AS n
FROM expanded AS head
JOIN expanded AS tail ON tail.prefix = head.suffix
LEFT JOIN expanded AS sibling
    ON sibling.prefix = head.prefix AND sibling.item = tail.item AND sibling.kind = head.kind | tail.kind
WHERE sibling.id IS NOT NULL OR ({limits_gaps} AND head.kind & tail.kind = 1)

-- name: untracked
SELECT * FROM {extensions} ANTI JOIN (SELECT anchor, item FROM {tree} WHERE size = {size}) USING (anchor, item)

-- name: with_counts
-- Reads rows for the tree, and counts; gives the rows with their counts, 0 where there is none.
SELECT sequences.* REPLACE (coalesce(counts.n, 0) AS n)
FROM {sequences} AS sequences LEFT JOIN {counts} AS counts USING (anchor, item)

-- name: add_counts
UPDATE {tree} AS tree
SET {column} = tree.{column} + counts.n
FROM {counts} AS counts
WHERE counts.anchor = tree.anchor AND counts.item = tree.item AND counts.n != 0

-- name: both_anchors
-- Reads sequences; gives the anchors by which they can be extended.
SELECT 2 * id + 1 AS anchor FROM {sequences} WHERE steps < {max_steps} AND may_continue
UNION ALL
SELECT 2 * id FROM {sequences} WHERE {has_wide_baskets}

-- name: prefixes
-- Reads one sequence's items, and the step that each is in; gives a row for each of its prefixes.
SELECT
    size AS id,
    2 * (size - 1) + (steps != lag(steps, 1, 0) OVER (ORDER BY size ASC))::INTEGER AS anchor,
    item, size, steps, $items[:size] AS items, 0 AS n
FROM (SELECT unnest($items) AS item, unnest($steps) AS steps, generate_subscripts($items, 1) AS size)

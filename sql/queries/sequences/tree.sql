-- The prefix tree of the sequences that have been counted.

-- name: root
-- Gives the tree's first row, the empty sequence, and so declares its columns.
SELECT
    0 AS id,
    0 AS anchor,                -- the sequence without its last item, and how that item is added
    0 AS item,                  -- the last item
    0 AS suffix,                -- the sequence without its first item
    0 AS sibling,               -- the sequence without its last item but one, if that was required
    0 AS base,                  -- the sequence without its last step
    0 AS segment,
    0 AS size,                  -- the number of items
    0 AS steps,
    []::INTEGER[] AS items,     -- step by step, and in the order of their ids within a step
    []::INTEGER[] AS starts,    -- the index in `items` at which each step starts
    true AS may_continue,       -- whether all of its items may be in `lhs`
    0::BIGINT AS n,             -- the count among the customers who have the required items
    NULL::BIGINT AS n_of_all,   -- the count among all, if items are required and a confidence needs it
    0 AS tiers_left,            -- unless it is 0, `n` is an upper bound (see `tiers.py`)
    true AS is_expanded

-- name: rows
SELECT * FROM {tree} WHERE size > 0

-- name: expanded
SELECT * FROM {tree} WHERE is_expanded AND size > 0
    AND size = {size} -- if size

-- name: bases
SELECT * FROM {tree} WHERE n_of_all IS NOT NULL

-- name: largest_size
SELECT max(size) FROM {sequences}

-- name: counts_by_size
SELECT size, n FROM {tree}

-- name: children
-- Reads extensions (anchor, item, suffix, sibling, n) and the items' facts; gives rows for the
-- tree, for those that are new, well formed, of allowed items and within the limits on size.
WITH allowed AS (
    SELECT id AS item, segment, ({in_lhs}) IS TRUE AS in_lhs, ({in_rhs}) IS TRUE AS in_rhs
    FROM {facts}
    WHERE {in_s}
),
made AS (
    SELECT
        new.anchor,
        new.item,
        new.suffix,
        new.sibling,
        new.anchor % 2 = 1 AS is_new_step,
        if(is_new_step, prefix.id, prefix.base) AS base,
        allowed.segment,
        prefix.size + 1 AS size,
        prefix.steps + new.anchor % 2 AS steps,
        flatten([prefix.items, [new.item]]) AS items,
        if(is_new_step, flatten([prefix.starts, [prefix.size + 1]]), prefix.starts) AS starts,
        prefix.may_continue AND in_lhs AS may_continue,
        new.n,
        0 AS tiers_left,
        false AS is_expanded,
        in_rhs
    FROM {extensions} AS new
    ANTI JOIN (SELECT anchor, item FROM {tree} WHERE size = {size}) USING (anchor, item) -- if may_exist
    JOIN {tree} AS prefix ON prefix.id = new.anchor // 2 AND prefix.size = {size} - 1
    JOIN allowed ON allowed.item = new.item
    WHERE if(new.anchor % 2 = 1, prefix.may_continue, new.item > prefix.item)
)
SELECT ((SELECT max(id) FROM {tree}) + row_number() OVER ())::INTEGER AS id, * EXCLUDE (is_new_step, in_rhs)
FROM made
WHERE size <= {max_size}
    AND starts[-1] - 1 <= {max_lhs_size}
    AND (steps < {max_steps} OR (steps = {max_steps} AND in_rhs AND size - starts[-1] < {max_rhs_size}))
LIMIT {most} -- if most

-- name: keyed
SELECT id AS key, items FROM {sequences}

-- name: drop_failing
DELETE FROM {sequences} WHERE id NOT IN (SELECT key FROM {passing})

-- name: end_failing
UPDATE {sequences} SET may_continue = false WHERE id NOT IN (SELECT key FROM {passing})

-- name: extensions
SELECT *, 0 AS suffix, 0 AS sibling FROM {counts} WHERE n >= {least}

-- name: pairs
-- Reads counted extensions of single items; gives those by an expanded item, with their suffix.
-- If no pair of two steps reaches `least`, all are given, for the note on an empty answer.
WITH pairs AS MATERIALIZED (FROM {counts})
SELECT pairs.anchor, item, second.id AS suffix, second.id AS sibling, pairs.n
FROM pairs JOIN (SELECT id, item FROM {tree} WHERE size = 1 AND is_expanded) AS second USING (item)
WHERE pairs.n >= (SELECT if(max(n) >= {least}, {least}, 1) FROM pairs WHERE anchor % 2 = 1)

-- name: candidates
-- Reads the expanded sequences of one size; gives the extensions to count next.
-- This is the join of GSP: `a b c d` needs `a b c` and `b c d`. As in SPADE it also needs its
-- sibling `a b d`, except where leaving out the step `c` would widen a limited gap. Without a limit
-- on gaps it needs `a c d` as well, which extends the sibling of `a b c`.
WITH expanded AS (
    SELECT id, anchor // 2 AS prefix, anchor % 2 AS kind, item, suffix, sibling
    FROM {tree}
    WHERE size = {size} AND is_expanded
)
SELECT 2 * head.id + tail.kind AS anchor, tail.item, tail.id AS suffix, sibling.id AS sibling, 0::BIGINT AS n
FROM expanded AS head
JOIN expanded AS tail ON tail.prefix = head.suffix
LEFT JOIN expanded AS sibling
    ON sibling.prefix = head.prefix AND sibling.item = tail.item AND sibling.kind = head.kind | tail.kind
SEMI JOIN expanded AS cousin ON cousin.prefix = head.sibling AND cousin.item = tail.item AND cousin.kind = tail.kind -- unless limits_gaps
WHERE sibling.id IS NOT NULL
    OR head.kind & tail.kind = 1 -- if limits_gaps

-- name: with_ids
SELECT id, counts.n FROM {tree} JOIN {counts} AS counts USING (anchor, item)

-- name: add_counts
UPDATE {tree} AS tree
SET {column} = tree.{column} + counts.n
FROM {counts} AS counts
WHERE counts.id = tree.id AND counts.n != 0

-- name: expand
UPDATE {tree} SET is_expanded = true WHERE size = {size} AND NOT is_expanded AND n >= {threshold}

-- name: missing_bases
SELECT * FROM {tree} WHERE size > 0 AND n_of_all IS NULL AND id IN (SELECT base FROM {sequences})

-- name: start_bases
UPDATE {tree} SET n_of_all = 0 WHERE id IN (SELECT id FROM {bases})

-- name: prefixes
-- Reads one sequence's items, and the step that each is in; gives a row for each of its prefixes.
SELECT
    size AS id,
    2 * (size - 1) + (steps != lag(steps, 1, 0) OVER (ORDER BY size ASC))::INTEGER AS anchor,
    item, size, steps, $items[:size] AS items, 0 AS n, true AS is_expanded
FROM (SELECT unnest($items) AS item, unnest($steps) AS steps, generate_subscripts($items, 1) AS size)

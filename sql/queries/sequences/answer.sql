-- The answer as users see it.

-- name: frequent
SELECT * FROM {tree} WHERE n >= {threshold} AND steps >= {min_steps}

-- name: items
SELECT * FROM {items} WHERE id IN (SELECT item FROM {singles})

-- name: with_sides
-- Reads frequent sequences; adds the count of the sequence without its last step, and the keys
-- and sizes that a constraint reads.
SELECT
    found.* EXCLUDE (anchor, item, suffix, sibling, n_of_all, may_continue, tiers_left, is_expanded),
    if(found.steps > 1, base.{base_n}, NULL) AS base_n,
    found.id AS key,
    found.size AS s_size,
    2 * found.id AS lhs_key,
    found.starts[-1] - 1 AS lhs_size,
    2 * found.id + 1 AS rhs_key,
    found.size - lhs_size AS rhs_size
FROM {sequences} AS found JOIN {tree} AS base ON base.id = found.base
WHERE found.steps > 1 -- if mentions_lhs

-- name: sides
-- Reads the same; gives the items of each side.
SELECT lhs_key AS key, items[:lhs_size] AS items FROM {sequences}
UNION ALL
SELECT rhs_key, items[lhs_size + 1:] FROM {sequences}

-- name: steps
-- An expression: cuts a list with one value for each item into sorted steps.
CASE
    WHEN steps = size THEN [[single] FOR single IN {values}]
    ELSE [list_sort({values}[first:coalesce(starts[step + 1] - 1, size)], 'ASC') FOR first, step IN starts]
END

-- name: rows
-- Reads the sequences that pass `where`; gives the confident ones, with the most frequent first.
SELECT
    {steps} AS sequence, n AS count, n / {customers} AS support, n / base_n AS confidence,
    [[one.label FOR one IN step] FOR step IN {labelled_steps}] AS sequence_labels, -- if labelled
    {by}
FROM (
    SELECT
        *,
        list_select({items}, items) AS item_values,
        list_select({labelled}, items) AS labelled, -- if labelled
    FROM {sequences}
    WHERE n * {denominator} >= base_n * {numerator} -- if has_min_confidence
    OFFSET 0
)
ORDER BY {segment} n DESC, size ASC, flatten(sequence) ASC, starts ASC

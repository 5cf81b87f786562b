-- Rules from frequent sets. A split is a set with some of its items moved to the growing side.

-- name: grow
-- Reads splits; gives each with one more item, later than the last moved, on the growing side.
-- With `passing`, it drops those whose growing side is known to fail an anti-monotone constraint.
-- With `counts`, it drops those known to lack confidence, which only falls as the right side grows.
WITH grown AS (
    SELECT * EXCLUDE (id, next, code) REPLACE (xor(side, code) AS side, next AS moved)
    FROM (
        SELECT *, items[next] AS id
        FROM (SELECT *, unnest(range(moved + 1, len(items) + 1)) AS next FROM {splits} WHERE len(items) > {size})
    )
    JOIN {movable} USING (id)
    {streamed}
)
SELECT split.*
FROM grown AS split
ANTI JOIN (SELECT key FROM {known} EXCEPT SELECT key FROM {passing}) AS failed ON failed.key = side  -- if passing
LEFT JOIN {counts} AS lhs ON lhs.key = xor(split.key, side)  -- if counts
    AND lhs.launch = split.launch  -- if has_launch
WHERE coalesce({is_confident}, true)  -- if counts

-- name: confident
-- Reads splits whose growing side has `size` items, and the counts of their sides; gives the confident
-- ones as rules. With `since_launch`, a side has a count for each launch, and the rule's own launch
-- is the right one.
SELECT
    split.key,
    split.segment,
    lhs_key,
    rhs_key,
    split.n,
    lhs.n AS lhs_n,
    rhs.n AS rhs_n,
    len(split.items) AS s_size,
    if({grows_rhs}, s_size - {size}, {size}) AS lhs_size,
    s_size - lhs_size AS rhs_size,
    split.launch,  -- if has_launch
    split.baskets  -- if has_launch
FROM (
    SELECT *, xor(key, side) AS lhs_key, side AS rhs_key FROM {splits}  -- if grows_rhs
    SELECT *, side AS lhs_key, xor(key, side) AS rhs_key FROM {splits}  -- unless grows_rhs
) AS split
JOIN {counts} AS lhs ON lhs.key = lhs_key
    AND lhs.launch = split.launch  -- if has_launch
JOIN {counts} AS rhs ON rhs.key = rhs_key
    AND rhs.launch = split.launch  -- if has_launch
WHERE {is_confident}

-- name: movable_items
-- Reads the frequent items and their facts; returns those that may be on the growing side.
SELECT id, code FROM {items} WHERE id IN (SELECT id FROM {facts} WHERE {is_allowed})

-- name: first_splits
-- Reads frequent sets; returns each one that is long enough as a split with an empty growing side.
SELECT *, 0::UHUGEINT AS side, 0::BIGINT AS moved FROM {sets} WHERE len(items) >= {min_size}

-- name: count_moves
-- Reads splits; returns the number of rows that `grow` would make at most.
SELECT sum(len(items) - moved) FROM {splits} WHERE len(items) > {size}

-- name: count_per_segment
-- Reads rules; returns their number in each segment.
SELECT segment, count(*) AS n FROM {rules} GROUP BY segment

-- name: one_per_itemset
-- Reads rules, and sets with ordinals; keeps one rule of each itemset. They all have the same
-- count, so the most confident has the rarest left side.
SELECT rule.*
FROM {rules} AS rule
JOIN {sides} AS lhs ON lhs.key = lhs_key
QUALIFY row_number() OVER (PARTITION BY rule.key ORDER BY lhs_n ASC, rhs_size ASC, ordinals ASC) = 1

-- name: used_sets
-- Reads sets and rules; gives the sets that are a side of some rule.
SELECT * FROM {sets} WHERE key IN (SELECT unnest([lhs_key, rhs_key]) FROM {rules})

-- name: sides
-- Reads sets with ordinals; gives each with its items, and its place in their order.
SELECT key, place, {items} AS items, {more}
FROM (SELECT key, ordinals, row_number() OVER (ORDER BY ordinals ASC) AS place FROM {sets} OFFSET 0)

-- name: answer
-- Reads rules and their sides; gives them with the highest lift first.
SELECT
    {lhs} AS lhs,
    {rhs} AS rhs,
    rule.n AS count,
    rule.n / {baskets} AS support,
    rule.n / lhs_n AS confidence,
    rule.n / expected AS lift,  -- if is_adjusted
    {plain_lift} AS lift,  -- unless is_adjusted
    lhs_n AS lhs_count,
    rhs_n AS rhs_count,
    launch,  -- if has_launch
    baskets,  -- if has_launch
    l.side_labels AS lhs_labels,  -- if has_labels
    r.side_labels AS rhs_labels,  -- if has_labels
    {measures},  -- if measures
    expected,  -- if is_adjusted
    {plain_lift} AS plain_lift,  -- if is_adjusted
    {by_columns}
FROM {rules} AS rule
JOIN {sides} AS l ON l.key = lhs_key
JOIN {sides} AS r ON r.key = rhs_key
ORDER BY {segment} lift DESC, confidence DESC, rule.n DESC, l.place ASC, r.place ASC

-- name: best_measures
-- Reads rules; gives the highest confidence of those that reach the lift. Also gives the highest
-- lift of all, and the confidence of the rule that has it.
SELECT max(n / lhs_n) FILTER ({has_lift}), max({lift}), arg_max(n / lhs_n, {lift}) FROM {rules}

-- name: counts_of_answer
-- Reads an answer of rules; gives the counts that the formulas of the measures read.
SELECT
    *,  -- if keeps_all
    lhs,  -- unless keeps_all
    rhs,  -- unless keeps_all
    expected,  -- if is_adjusted
    count AS n,
    lhs_count AS lhs_n,
    rhs_count AS rhs_n,
    round(count / support) AS baskets
FROM {rules}

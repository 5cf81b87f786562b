-- Rules from frequent sets. A split is a set with some of its items moved to the growing side.

-- name: grow
-- Reads splits; gives each with one more item, later than the last moved, on the growing side.
SELECT * EXCLUDE (id, next, code) REPLACE (xor(side, code) AS side, next AS moved)
FROM (
    SELECT *, unnest(items[moved + 1:]) AS id, unnest(range(moved + 1, len(items) + 1)) AS next
    FROM {splits}
    WHERE len(items) > {size}
)
JOIN {movable} USING (id)

-- name: prune_side
-- Reads splits; drops those whose growing side is known to fail an anti-monotone constraint.
SELECT split.*
FROM {splits} AS split
ANTI JOIN (SELECT key FROM {known} EXCEPT SELECT key FROM {passing}) AS failed ON failed.key = side

-- name: prune_confidence
-- Reads splits; drops those known to lack confidence, which only falls as the right side grows.
SELECT split.*
FROM {splits} AS split
LEFT JOIN {counts} AS lhs ON lhs.key = xor(split.key, side) AND {same_baskets}
WHERE coalesce({test}, true)

-- name: confident
-- Reads splits and the counts of their sides; gives the confident ones as rules.
SELECT
    split.key,
    split.segment,
    lhs_key,
    rhs_key,
    split.n,
    lhs.n AS lhs_n,
    rhs.n AS rhs_n,
    lhs.size + rhs.size AS s_size,
    lhs.size AS lhs_size,
    rhs.size AS rhs_size,
    {more}
FROM (SELECT *, {lhs} AS lhs_key, {rhs} AS rhs_key FROM {splits}) AS split
JOIN (SELECT *, len(items) AS size FROM {counts}) AS lhs ON lhs.key = lhs_key AND {lhs_same_baskets}
JOIN (SELECT *, len(items) AS size FROM {counts}) AS rhs ON rhs.key = rhs_key AND {rhs_same_baskets}
WHERE {test}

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
    {lift} AS lift,
    lhs_n AS lhs_count,
    rhs_n AS rhs_count,
    {more}
FROM {rules} AS rule
JOIN {sides} AS l ON l.key = lhs_key
JOIN {sides} AS r ON r.key = rhs_key
ORDER BY {segment} lift DESC, confidence DESC, rule.n DESC, l.place ASC, r.place ASC

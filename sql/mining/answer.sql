-- An answer as users see it. With `by`, its last column is the segment's value.

-- name: itemsets
-- Reads sets with ordinals; gives them with the most frequent first.
SELECT {items} AS itemset, n AS count, n / {baskets} AS support, {more}
FROM {sets}
ORDER BY {segment} n DESC, len(ordinals) ASC, ordinals ASC

-- name: sides
-- Reads sets with ordinals; gives each with its items, and its place in their order.
SELECT key, place, {items} AS items, {more}
FROM (SELECT key, ordinals, row_number() OVER (ORDER BY ordinals ASC) AS place FROM {sets} OFFSET 0)

-- name: rules
-- Reads rules and their sides; gives them with the highest lift first.
SELECT
    l.items AS lhs,
    r.items AS rhs,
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

-- name: top_cuts
-- Reads the top rows found at each segment's threshold; gives the count of its last row, if it
-- has enough. If it has too few even at the `lowest` count that a row can have, it is that.
SELECT segment, CASE WHEN found >= {top} THEN last WHEN n <= {lowest} THEN {lowest} END AS n
FROM {thresholds}
LEFT JOIN (SELECT segment, count(*) AS found, min(n) AS last FROM {rows} GROUP BY segment) USING (segment)

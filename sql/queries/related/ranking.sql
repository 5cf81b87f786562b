-- Scoring each item's partners and keeping the best. `lhs_key` is the id of the item, and `rhs_key`
-- that of its partner.

-- name: items
-- Reads items and their counts; returns each with its position in the answer's order, and with the
-- factors that divide a score when it is the item (`shrunk`) and when it is the partner (`damped`).
SELECT
    *,
    row_number() OVER (ORDER BY {by_order} item ASC)::INTEGER AS ordinal,
    n + $shrink::DOUBLE AS shrunk,
    pow(n, $damping::DOUBLE) AS damped
FROM (
    SELECT id, item, label, n, {baskets} AS baskets, {by_columns}
    FROM {items}
    JOIN {counts} USING (id)
)

-- name: both_directions
-- Reads pairs; returns each twice, with either item as the other's partner.
SELECT first AS lhs_key, second AS rhs_key, * EXCLUDE (first, second) FROM {pairs} WHERE {is_wanted}
UNION ALL
SELECT second, first, * EXCLUDE (first, second) FROM {pairs} WHERE {is_wanted}

-- name: as_rules
-- Reads partners; returns each as a rule with one item on each side, for a constraint to test.
SELECT *, (lhs_key::BIGINT << 32) + rhs_key AS key, 2 AS s_size, 1 AS lhs_size, 1 AS rhs_size
FROM {partners}
WHERE {sides_pass}

-- name: partner_counts
-- Reads partners; returns how many each item has.
SELECT lhs_key AS id, count(*) AS partners
FROM {partners}
SEMI JOIN {items} ON id = lhs_key
GROUP BY lhs_key

-- name: cutoffs
-- Reads partners; returns the unscaled score of each item's n-th best, or NULL if it has fewer.
SELECT lhs_key AS id, max((pair.n - $discount::DOUBLE) / rhs.damped, {n})[{n}] AS cutoff
FROM {partners} AS pair
JOIN {items} AS rhs ON rhs.id = rhs_key
GROUP BY lhs_key

-- name: finalists
-- Reads partners and cutoffs; returns the partners that reach their item's, with their scores.
-- The margin keeps those whose score rounds to the same number as that of the n-th best.
SELECT
    lhs_key,
    rhs_key,
    rhs.ordinal,
    pair.n,
    (pair.n - $discount::DOUBLE) / (lhs.shrunk * rhs.damped) AS score
FROM {partners} AS pair
JOIN {items} AS rhs ON rhs.id = rhs_key
JOIN (
    SELECT id, shrunk, coalesce(cutoff, 0) * (1 - 1e-12) AS cutoff
    FROM {items}
    LEFT JOIN {cutoffs} USING (id)
) AS lhs ON lhs.id = lhs_key
WHERE (pair.n - $discount::DOUBLE) / rhs.damped >= lhs.cutoff

-- name: answer
-- Reads finalists; returns each item's n best, as users see them.
-- Adding 0 to the rank keeps DuckDB from ranking in a heap, which is slower than the sort.
SELECT
    lhs.item,
    rhs.item AS related,
    rank,
    score,
    pair.n AS count,
    pair.n / lhs.n AS confidence,
    pair.n::DOUBLE * lhs.baskets / (lhs.n::DOUBLE * rhs.n) AS lift,
    {more}
FROM (
    SELECT *, row_number() OVER (PARTITION BY lhs_key ORDER BY score DESC, ordinal ASC) AS rank
    FROM {finalists}
) AS pair
JOIN {items} AS lhs ON lhs.id = lhs_key
JOIN (SELECT id, item, label, n FROM {items}) AS rhs ON rhs.id = rhs_key
WHERE rank + 0 * pair.n <= {n}
ORDER BY lhs.ordinal ASC, rank::INTEGER ASC

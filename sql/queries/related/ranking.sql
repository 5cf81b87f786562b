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
-- Reads pairs; returns each that reaches a count twice, with either item as the other's partner.
WITH frequent AS NOT MATERIALIZED (
    SELECT * FROM {pairs}
    WHERE greatest(n, old_n) >= {least}  -- if is_change
    WHERE n >= {least}  -- unless is_change
)
SELECT *
FROM (
    SELECT first AS lhs_key, second AS rhs_key, * EXCLUDE (first, second) FROM frequent
    UNION ALL
    SELECT second, first, * EXCLUDE (first, second) FROM frequent
)
WHERE lhs_key IN (SELECT id FROM {items})  -- if items

-- name: as_rules
-- Reads partners; returns each as a rule with one item on each side, for a constraint to test.
SELECT
    *,
    (lhs_key::BIGINT << 32) + rhs_key AS key,
    [lhs_key, rhs_key] AS items,
    2 AS s_size,
    1 AS lhs_size,
    1 AS rhs_size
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
-- Heaps cannot spill to disk. With `partner_counts`, they are no larger than the answer.
SELECT lhs_key AS id, max((pair.n - $discount::DOUBLE) / rhs.damped, {n})[{n}] AS cutoff
FROM {partners} AS pair
JOIN {items} AS rhs ON rhs.id = rhs_key
WHERE {fits_in_heap}
    AND lhs_key IN (SELECT id FROM {only})  -- if only
    AND lhs_key IN (SELECT id FROM {partner_counts} WHERE partners >= {n})  -- if partner_counts
GROUP BY lhs_key

-- name: answer
-- Reads partners and cutoffs; returns each item's n best, as users see them. Only the partners that
-- reach the cutoff are sorted, with a margin for those whose score rounds to the same number.
-- Adding 0 to the rank keeps DuckDB from ranking in a heap, which is slower than the sort.
WITH finalists AS (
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
)
SELECT
    lhs.item,
    rhs.item AS related,
    rank,
    score,
    pair.n AS count,
    pair.n / lhs.n AS confidence,
    pair.n::DOUBLE * lhs.baskets / (lhs.n::DOUBLE * rhs.n) AS lift,
    lhs.label AS item_label,  -- if has_labels
    rhs.label AS related_label,  -- if has_labels
    {by_columns}  -- if by_columns
FROM (
    SELECT *, row_number() OVER (PARTITION BY lhs_key ORDER BY score DESC, ordinal ASC) AS rank
    FROM finalists
) AS pair
JOIN {items} AS lhs ON lhs.id = lhs_key
JOIN (SELECT id, item, label, n FROM {items}) AS rhs ON rhs.id = rhs_key
WHERE rank + 0 * pair.n <= {n}
ORDER BY lhs.ordinal ASC, rank::INTEGER ASC

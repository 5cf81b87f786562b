-- What chance would give among like baskets, and the test of a count against it.

-- name: empty_sets
-- Reads segments; gives each one's set of no items, whose count is the number of baskets.
SELECT md5_number('segment ' || segment) AS key, segment, []::INTEGER[] AS items FROM {segments}

-- name: sides
-- Reads rules; gives the sets that are their sides.
SELECT key, segment, items FROM {known} WHERE key IN (SELECT unnest([lhs_key, rhs_key]) FROM {rules})

-- name: one_rule
-- A rule whose sides have the keys 1 and 2.
SELECT 1 AS lhs_key, 2 AS rhs_key, {lhs_size} AS lhs_size, {rhs_size} AS rhs_size

-- name: strata
-- Reads the counts in each stratum of some sets and of each segment's empty set; gives the sets'
-- with their stratum's number, its baskets and, if size is one of the strata, their size.
SELECT key, stratum, n::DOUBLE AS n, baskets, size
FROM (SELECT * FROM {sums} JOIN (SELECT DISTINCT key, segment FROM {sets}) USING (key)) AS own
JOIN (
    SELECT * EXCLUDE (key, n, items), row_number() OVER () AS stratum, n::DOUBLE AS baskets, {size}::BIGINT AS size
    FROM {sums} JOIN {empty_sets} USING (key)
) AS whole ON {same}

-- name: totals
-- Reads rules and their sides' counts in each stratum; gives each the count that chance would.
-- Items compete for the places in a basket, so where its size is known a term is multiplied by
-- C(size - l, r) / C(size, r). That is the same either way round, and the terms are added as
-- decimals, so that equal lifts tie and a view agrees with a query to the last digit.
WITH terms AS (
    SELECT lhs_key, rhs_key, l.n * r.n / l.baskets AS plain, l.size, least(lhs_size, rhs_size) AS small, lhs_size + rhs_size - small AS large
    FROM {rules}
    JOIN {strata} AS l ON l.key = lhs_key
    JOIN {strata} AS r ON r.key = rhs_key AND r.stratum = l.stratum
),
shares AS (
    SELECT *, list_product([(size - large - i) / (size - i) FOR i IN range(small)]) AS share
    FROM (SELECT DISTINCT lhs_size AS small, rhs_size AS large FROM {rules} UNION SELECT rhs_size, lhs_size FROM {rules})
    JOIN (SELECT DISTINCT size FROM {strata}) ON size >= small + large
)
SELECT lhs_key, rhs_key, sum((plain * if(size IS NULL, 1, share))::DECIMAL(38, 22)) AS total
FROM terms LEFT JOIN shares USING (size, small, large)
GROUP BY lhs_key, rhs_key

-- name: with_expected
-- Reads rules and their totals; gives each rule its expected count.
SELECT *
FROM {rules}
LEFT JOIN (SELECT lhs_key, rhs_key, total::DOUBLE AS expected FROM {totals}) USING (lhs_key, rhs_key)

-- name: none
-- A view's stored totals, with no rows.
SELECT 0::UHUGEINT AS lhs_key, 0::UHUGEINT AS rhs_key, 0 AS lhs_size, 0 AS rhs_size, 0::DECIMAL(38, 22) AS total
LIMIT 0

-- name: unknown
-- Reads rules; gives those that have no stored total.
SELECT lhs_key, rhs_key, lhs_size, rhs_size FROM {rules} ANTI JOIN {stored} USING (lhs_key, rhs_key)

-- name: to_store
SELECT * FROM {rules} JOIN {totals} USING (lhs_key, rhs_key)

-- name: is_local
-- Reads the counts and their change; tells whether the change lies in under a third of the strata.
-- If not, replacing its terms would take about as long as adding up all of them again.
SELECT 3 * (SELECT count(DISTINCT row({strata})) FROM {change} SEMI JOIN {empty_sets} USING (key))
    < (SELECT count(DISTINCT row({strata})) FROM {sums} SEMI JOIN {empty_sets} USING (key))

-- name: in_changed_strata
-- Reads the same; gives the counts in the strata that the change has.
SELECT * FROM {sums} AS own SEMI JOIN (SELECT DISTINCT {strata} FROM {change}) AS whole ON {same}

-- name: replace_terms
-- Reads the totals of some strata as they were and as they are; corrects the stored totals.
UPDATE {stored} AS stored
SET total = stored.total + change.total
FROM (
    SELECT lhs_key, rhs_key, coalesce(new.total, 0) - coalesce(old.total, 0) AS total
    FROM {old} AS old FULL JOIN {new} AS new USING (lhs_key, rhs_key)
) AS change
WHERE stored.lhs_key = change.lhs_key AND stored.rhs_key = change.rhs_key

-- name: drop_stale
DELETE FROM {stored} WHERE lhs_key NOT IN (SELECT key FROM {sets}) OR rhs_key NOT IN (SELECT key FROM {sets})

-- name: poisson
-- Reads rows with a count `n` and an `expected` one; gives each the chance `p` of a Poisson count
-- that is at least (or at most) as high, and its logarithm. The tail that lies away from the mean
-- is summed, up to nine standard deviations, and the other is 1 less that.
WITH tails AS (
    SELECT
        *,
        {is_upper} = is_high AS is_own,
        if(is_high, edge, edge - 1) AS first,
        first * ln(expected) - expected - lgamma(first + 1) + ln(list_reduce(
            list_transform( -- in DuckDB 1.5, a list_reduce that reads a column may read another row's
                range(ceil(least(9 * sqrt(expected) + 30, if(is_high, 'inf'::DOUBLE, first)))::BIGINT, 0, -1)::DOUBLE[],
                lambda i: if(is_high, expected / (first + i), (first - i + 1) / expected)
            ),
            lambda rest, ratio: 1 + rest * ratio,
            1::DOUBLE
        )) AS log_tail
    FROM (SELECT DISTINCT n, expected, n + (NOT {is_upper})::INTEGER AS edge, edge > expected AS is_high FROM {rows})
)
SELECT *
FROM {rows}
JOIN (
    SELECT n, expected, if(is_own, exp(log_tail), 1 - exp(log_tail)) AS p, if(is_own, log_tail, 0) AS log_p
    FROM tails
) USING (n, expected)

-- What chance would give among like baskets, and the test of a count against it.

-- name: strata
-- Reads the counts in each stratum of some sets and of each segment's empty set; gives the sets'
-- with their stratum's number, its baskets and, if size is one of the strata, their size.
SELECT key, stratum, n::DOUBLE AS n, baskets, size
FROM (SELECT * FROM {sums} JOIN (SELECT DISTINCT key, segment FROM {sets}) USING (key)) AS own
JOIN (
    SELECT * EXCLUDE (key, n, items), row_number() OVER () AS stratum, n::DOUBLE AS baskets, {size} AS size
    FROM {sums} JOIN {empty_sets} USING (key)
) AS whole ON {same}

-- name: expected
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
SELECT *
FROM {rules}
LEFT JOIN (
    SELECT lhs_key, rhs_key, sum((plain * if(size IS NULL, 1, share))::DECIMAL(38, 22))::DOUBLE AS expected
    FROM terms LEFT JOIN shares USING (size, small, large)
    GROUP BY lhs_key, rhs_key
) USING (lhs_key, rhs_key)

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

-- Computes the p-values of Fisher's exact test for 2×2 tables (a, b, c, d).
--
-- With the row and column totals fixed, each cell has a hypergeometric distribution, and a p-value
-- is made of one or two of its tails. `one_sided` or `two_sided` describes each tail by its first
-- table (w, x, y, z), arranged so that the tail runs towards higher values of `w`. `tails` then
-- computes the probability of each tail, and `p` combines them.

-- name: cells
-- Reads rules, and adds the 2×2 table of each: the number of baskets with both sides (a), only the
-- left side (b), only the right side (c) and neither (d). `tested` is the number of tests, for the
-- Bonferroni correction.
SELECT
    *,
    n::DOUBLE AS a,
    lhs_n - a AS b,
    rhs_n - a AS c,
    total - a - b - c AS d
FROM (SELECT *, ({baskets})::DOUBLE AS total, {tested} AS tested FROM {rules})

-- name: one_sided
-- Reads 2×2 tables, and returns one tail for each. The p-value, which is the probability of an `a`
-- at least as high as the observed one, is `base + sign * tail`. If `a` is above its expected
-- value, that is the upper tail. Otherwise it is 1 minus the probability of a lower `a`, which is
-- the same as that of a higher `b`.
WITH tables AS (SELECT DISTINCT a, b, c, d FROM {cells})
SELECT *, 0 AS base, 1 AS sign, a AS w, b AS x, c AS y, d AS z FROM tables WHERE a * d > b * c
UNION ALL
SELECT *, 1, -1, b + 1, a - 1, d - 1, c + 1 FROM tables WHERE a * d <= b * c

-- name: two_sided
-- Reads 2×2 tables, and returns two tails for each. Together they contain every table with the same
-- totals that is no more likely than the observed one.
--
-- The columns are swapped if necessary, so that `w` is at or above its expected value, and the
-- first tail starts at the observed table. The opposite tail starts at `w - far`, which is found by
-- binary search. `rarity` is minus the logarithm of a table's probability, plus a constant.
WITH turned AS (
    SELECT
        *,
        a * d >= b * c AS is_high,
        if(is_high, a, b) AS w,
        if(is_high, b, a) AS x,
        if(is_high, c, d) AS y,
        if(is_high, d, c) AS z,
        lgamma(w + 1) + lgamma(x + 1) + lgamma(y + 1) + lgamma(z + 1) AS rarity
    FROM (SELECT DISTINCT a, b, c, d FROM {cells})
),
spanned AS (
    SELECT
        *,
        1 + list_reduce(
            list_transform(range(40, -1, -1), lambda power: 2 ** power),
            lambda span, step: CASE
                WHEN span + step > least(w, z) THEN span
                WHEN lgamma(w - span - step + 1) + lgamma(x + span + step + 1)
                    + lgamma(y + span + step + 1) + lgamma(z - span - step + 1) < rarity - 1e-7
                THEN span + step
                ELSE span
            END,
            0::DOUBLE
        ) AS far
    FROM turned
)
SELECT a, b, c, d, 0 AS base, 1 AS sign, w, x, y, z FROM turned
UNION ALL
SELECT a, b, c, d, 0, 1, x + far, w - far, z - far, y + far FROM spanned

-- name: tails
-- Reads tables (w, x, y, z) in which `w` is at or above its mode, and computes the probability of a
-- `w` at least that high. Returns `part`, the tail's contribution to the p-value, and `log_part`,
-- the logarithm of its probability. A table with a negative cell stands for an empty tail.
--
-- The probability is that of the first table times a `series`, in which each term is the previous
-- one times a decreasing ratio. `fall` is minus the logarithm of the first ratio. The series stops
-- where the remaining terms are too small to change a double: after 40 / `fall` terms, or after
-- nine standard deviations and 30 more terms, whichever comes first.
WITH sized AS (
    SELECT
        *,
        w + x + y + z AS total,
        (lgamma(w + x + 1) + lgamma(y + z + 1)) + (lgamma(w + y + 1) + lgamma(x + z + 1))
            - (lgamma(w + 1) + lgamma(z + 1)) - (lgamma(x + 1) + lgamma(y + 1))
            - lgamma(total + 1) AS log_first,
        sqrt(((w + x) * (y + z)) * ((w + y) * (x + z)) / greatest(total, 1) ** 3) AS deviation,
        greatest(ln((w + 1) * (z + 1) / greatest(x * y, 1)), 1e-9) AS fall,
        ceil(least(x, y, 40 / fall, 9 * deviation + 30))::BIGINT AS terms
    FROM (
        SELECT * REPLACE (greatest(x, 0) AS x, greatest(y, 0) AS y), least(x, y) >= 0 AS can_occur
        FROM {starts}
    )
)
SELECT
    a,
    b,
    c,
    d,
    base + sign * if(can_occur, exp(log_first), 0) * series AS part,
    if(can_occur, log_first + ln(series), NULL) AS log_part
FROM (
    SELECT
        *,
        -- The ratios are computed in a separate list_transform, because in DuckDB 1.5 the lambda of
        -- list_reduce reads columns from the wrong row if the lists have different lengths.
        list_reduce(
            list_transform(
                range(terms, 0, -1)::DOUBLE[],
                lambda i: ((x - i + 1) * (y - i + 1)) / ((w + i) * (z + i))
            ),
            lambda rest, ratio: 1 + rest * ratio,
            1::DOUBLE
        ) AS series
    FROM sized
    OFFSET 0
)

-- name: p
-- Reads 2×2 tables and their one or two tails, and adds the p-value `p` and its logarithm `log_p`.
-- The logarithm can still order tables whose p-values underflow to 0.
SELECT *
FROM {cells}
JOIN (
    SELECT
        a,
        b,
        c,
        d,
        least(1, sum(part)) AS p,
        CASE
            WHEN p > 1e-290 THEN ln(p)
            WHEN count(log_part) = 2 THEN max(log_part) + ln(1 + exp(min(log_part) - max(log_part)))
            ELSE max(log_part)
        END AS log_p
    FROM {tails}
    GROUP BY a, b, c, d
) USING (a, b, c, d)

-- Fisher's exact test of 2×2 tables (a, b, c, d).

-- name: cells
-- Reads rules; gives each its 2×2 table: baskets with both sides (a), only the left (b), only the
-- right (c) and neither (d).
SELECT
    *,
    n::DOUBLE AS a,
    lhs_n - a AS b,
    rhs_n - a AS c,
    total - a - b - c AS d
FROM (SELECT *, ({baskets})::DOUBLE AS total, {tested} AS tested FROM {rules})

-- name: one_sided
-- Reads 2×2 tables; gives the tail that makes the chance of an `a` at least as high. Where that
-- is the larger part, it is 1 less the other tail.
WITH tables AS (SELECT DISTINCT a, b, c, d FROM {cells})
SELECT *, 0 AS base, 1 AS sign, a AS w, b AS x, c AS y, d AS z FROM tables WHERE a * d > b * c
UNION ALL
SELECT *, 1, -1, b + 1, a - 1, d - 1, c + 1 FROM tables WHERE a * d <= b * c

-- name: two_sided
-- Reads 2×2 tables; gives the two tails of tables that are no likelier than each. The table is
-- turned so that `w` is above its mean, and the far tail's start is found by halving.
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
-- Reads 2×2 tables (w, x, y, z) at or past their mode; gives the chance of each or of one with a
-- higher `w`. Each term is the one before times a falling ratio, so the sum can stop where the
-- first ratio, or nine standard deviations, put the rest beyond a double's precision.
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
        -- In DuckDB 1.5, a list_reduce over lists of unequal length reads other rows' columns.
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
-- Reads 2×2 tables and their one or two tails; gives each table its p-value, and its logarithm,
-- which still tells tables apart where a double has run out of digits.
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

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

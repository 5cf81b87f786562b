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
    base + sign * if(can_occur, exp(log_first), 0) * list_reduce(
        range(terms, 0, -1)::DOUBLE[],
        lambda rest, i: 1 + rest * ((x - i + 1) * (y - i + 1)) / ((w + i) * (z + i)),
        1::DOUBLE
    ) AS part
FROM sized

-- Reads 2×2 tables; gives the tail that makes the chance of an `a` at least as high. Where that
-- is the larger part, it is 1 less the other tail.
WITH tables AS (SELECT DISTINCT a, b, c, d FROM {cells})
SELECT *, 0 AS base, 1 AS sign, a AS w, b AS x, c AS y, d AS z FROM tables WHERE a * d > b * c
UNION ALL
SELECT *, 1, -1, b + 1, a - 1, d - 1, c + 1 FROM tables WHERE a * d <= b * c

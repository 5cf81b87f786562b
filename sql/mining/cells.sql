-- Reads rules; gives each its 2×2 table: baskets with both sides (a), only the left (b), only the
-- right (c) and neither (d).
SELECT
    *,
    n::DOUBLE AS a,
    lhs_n - a AS b,
    rhs_n - a AS c,
    ({baskets})::DOUBLE AS total,
    total - a - b - c AS d,
    {tested} AS tested
FROM {rules}

-- Reads rules and their sides; gives them as users see them, the highest lift first.
SELECT
    l.items AS lhs,
    r.items AS rhs,
    rule.n AS count,
    rule.n / {baskets} AS support,
    rule.n / lhs_n AS confidence,
    rule.n::DOUBLE * {baskets} / (lhs_n::DOUBLE * rhs_n) AS lift,
    lhs_n AS lhs_count,
    rhs_n AS rhs_count,
    {more}
FROM {rules} AS rule
JOIN {sides} AS l ON l.key = lhs_key
JOIN {sides} AS r ON r.key = rhs_key
ORDER BY lift DESC, confidence DESC, rule.n DESC, l.place ASC, r.place ASC

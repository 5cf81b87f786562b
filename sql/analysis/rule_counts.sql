-- Reads rules as users see them; gives their sides and the counts that measures are made from.
SELECT lhs, rhs, count AS n, lhs_count AS lhs_n, rhs_count AS rhs_n, round(count / support) AS baskets
FROM {rules}

-- Reads rules; gives each a probe: its left side, the items that may be taken from it, and how
-- many it can spare before it is shorter than any left side of the same right side.
SELECT
    lhs_key,
    rhs_key,
    rule.n,
    lhs_n,
    lhs_key AS smaller,
    items AS rest,
    len(items) - min(len(items)) OVER (PARTITION BY rhs_key) AS spare
FROM {rules} AS rule
JOIN {known} AS lhs ON lhs.key = lhs_key

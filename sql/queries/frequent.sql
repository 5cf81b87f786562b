-- Filters on the rows of itemsets or rules, which have a count `n`.

-- name: within_max_support
-- Floats are compared, so that a row passes a limit equal to its own reported support.
SELECT * FROM {rows} WHERE n / {baskets} <= {limit}

-- name: top
-- Reads rows; returns the best of each group, with any that tie with the last of those.
SELECT *
FROM {rows}
QUALIFY rank() OVER (
    PARTITION BY {group}  -- if group
    ORDER BY {order}
) <= {top}

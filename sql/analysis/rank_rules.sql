-- Reads rules as users see them; gives each its place, the best and then the simplest first.
SELECT
    *,
    row_number() OVER (
        ORDER BY {order}, confidence DESC, lift DESC, count DESC,
            len(rhs) ASC, len(lhs) ASC, lhs ASC, rhs ASC
    ) AS place
FROM {rules}

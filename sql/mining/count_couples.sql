-- Reads the two-item roots in baskets; counts each.
SELECT first, second, {tally} AS n
FROM {couples}
GROUP BY first, second
HAVING coalesce(n >= {least}, n != 0)

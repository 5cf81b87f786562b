-- Reads the two-item roots in baskets; counts the expanded ones with each item that leaves them the root.
WITH expanded AS (
    SELECT a.rank AS first, b.rank AS second
    FROM {roots}
    JOIN {ranks} AS a ON a.id = items[1]
    JOIN {ranks} AS b ON b.id = items[2]
)
SELECT first, second, third, {tally} AS n
FROM (
    SELECT first, second, unnest(items) AS third, weight
    FROM {couples} SEMI JOIN expanded USING (first, second)
)
WHERE third > first AND (third <= {first_items} OR third > second)
GROUP BY first, second, third
HAVING coalesce(n >= {least}, n != 0)

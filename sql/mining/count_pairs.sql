-- Reads tails; counts each pair of a root and a later item.
-- The modulos change no value: they tell DuckDB the ranges, so that it can group in an array.
SELECT first, second, n
FROM (
    SELECT first, later % ({ranks} + 1)::{type} AS second, {tally} AS n
    FROM (
        SELECT root, root % ({roots} + 1)::{type} AS first, unnest(tail) AS later, weight
        FROM {tails}
        WHERE root <= {roots}
    )
    WHERE later > root
    GROUP BY first, second
)
WHERE coalesce(n >= {least}, n != 0)

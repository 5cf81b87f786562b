-- Reads ranked baskets; counts each pair of a root and a later item.
-- The modulo changes no value: it tells DuckDB the range, so that it can group in an array.
SELECT cell // {width} AS first, cell % {width} AS second, n
FROM (
    SELECT (first::{number} * {width} + second) % {cells} AS cell, {tally} AS n
    FROM (
        SELECT first, unnest(items) AS second, weight
        FROM (SELECT unnest(items) AS first, items, weight FROM {baskets})
        WHERE first <= {roots}
    )
    WHERE second > first
    GROUP BY cell
)
WHERE coalesce(n >= {least}, n != 0)

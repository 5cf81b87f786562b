-- Reads pairs counted in the ordinary baskets, and up to 64 huge ones; adds their counts in those.
WITH words AS (
    SELECT rank, bit_or(1::UBIGINT << seat) AS word
    FROM (
        SELECT unnest(items) AS rank, seat
        FROM (SELECT items, (row_number() OVER () - 1)::UTINYINT AS seat FROM {baskets})
    )
    GROUP BY rank
)
SELECT first, second, total AS n
FROM (
    SELECT first, second, n + coalesce(bit_count(a.word & b.word), 0) AS total
    FROM {pairs}
    LEFT JOIN words AS a ON a.rank = first
    LEFT JOIN words AS b ON b.rank = second
)
WHERE total >= {least}

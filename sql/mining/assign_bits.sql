-- Reads merged baskets; gives each a bit in a strip for every power of two in its weight.
SELECT root, multiplier, seat // 64 AS strip, 1::UBIGINT << (seat % 64)::UTINYINT AS bit, partners
FROM (
    SELECT *, row_number() OVER (PARTITION BY root, multiplier) - 1 AS seat
    FROM (
        SELECT root, partners, sign(weight) * (1::BIGINT << power) AS multiplier
        FROM (SELECT *, unnest(range(len(bin(abs(weight))))) AS power FROM {projected})
        WHERE (abs(weight) >> power) & 1 = 1
    )
)

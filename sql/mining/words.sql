-- Reads the bits and one page's strips; gives that page as a single list of words.
WITH words AS (
    SELECT (start + place - 1) % {size} AS address, bit_or(bit) AS word
    FROM (
        SELECT root, start, bit, unnest(partners) AS partner
        FROM {bits} JOIN {strips} USING (root, multiplier, strip)
    )
    JOIN {partners} USING (root, partner)
    GROUP BY address
)
SELECT list(coalesce(word, 0) ORDER BY address) AS words
FROM range({size}) AS addresses (address)
LEFT JOIN words USING (address)

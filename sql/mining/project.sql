-- Reads ranked baskets; gives, for each first item, its baskets cut down to its partners and merged.
WITH masks AS (
    SELECT root, bitstring_agg(partner, 0, {last_rank}) AS is_partner FROM {partners} GROUP BY root
)
SELECT root, partners, {tally} AS weight
FROM (
    SELECT root, list_filter(items, lambda item: get_bit(is_partner, item) = 1) AS partners, weight
    FROM (SELECT unnest(items) AS root, items, weight FROM {baskets})
    JOIN masks USING (root)
)
WHERE len(partners) >= {least}
GROUP BY root, partners

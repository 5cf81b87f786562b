-- Reads tails; gives each first item's baskets, cut down to its partners.
SELECT root, list_filter(tail, lambda item: get_bit(is_partner, item)::BOOLEAN) AS partners, weight
FROM {tails} JOIN {masks} USING (root)
OFFSET 0

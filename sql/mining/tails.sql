-- Reads ranked baskets; gives each item with its whole basket, which is quickest for short ones.
SELECT unnest(items) AS root, items AS tail, weight FROM {baskets}

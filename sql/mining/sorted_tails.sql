-- Reads ranked baskets; gives each item with the later items of its basket.
SELECT root, items[place + 1:] AS tail, weight
FROM (
    SELECT unnest(items) AS root, generate_subscripts(items, 1) AS place, items, weight
    FROM (SELECT list_sort(items, 'ASC') AS items, weight FROM {baskets} OFFSET 0)
)

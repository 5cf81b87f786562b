-- Reads ranked baskets; gives a row for each two-item root in each basket.
SELECT
    first,
    unnest(list_filter(items, lambda rank: rank > {first_items} AND rank <= {root_items})) AS second,
    items,
    weight
FROM (SELECT unnest(items) AS first, items, weight FROM {baskets})
WHERE first > {single_roots} AND first <= {first_items}

-- Reads baskets; gives each item's count.
SELECT id, {tally} AS n
FROM (SELECT unnest(items) AS id, * EXCLUDE (items), 1 FROM {baskets})
GROUP BY id

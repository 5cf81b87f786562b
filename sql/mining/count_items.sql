-- Reads baskets; gives each item's count.
SELECT id, {tally} AS n FROM (SELECT unnest(items) AS id, {weight} AS weight FROM {baskets}) GROUP BY id

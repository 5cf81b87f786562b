-- Reads sets and their items' facts; gives what a condition needs to know of each set.
SELECT key AS {key}, {aggregates}
FROM (SELECT key, unnest(items) AS id FROM {sets})
JOIN {facts} USING (id)
GROUP BY key

-- A constraint, applied to the items at hand and to sets of them.

-- name: aggregates
-- Reads sets and their items' facts; gives what a condition needs to know of each set.
SELECT key AS {key}, {aggregates}
FROM (SELECT key, unnest(items) AS id FROM {sets})
JOIN {facts} USING (id)
GROUP BY key

-- name: passing
-- Reads itemsets or rules, and their sides' aggregates; gives those that pass a test.
SELECT tested.*
FROM {rows} AS tested
{joins}
WHERE {test}

-- name: catalog
-- Reads the dictionary and the item info; gives each item its attributes, NULL where unknown.
SELECT dictionary.*, {attributes}
FROM {dictionary} AS dictionary
LEFT JOIN {info} AS info ON info.incdb_item = dictionary.item

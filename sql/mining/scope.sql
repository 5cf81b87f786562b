-- Evaluating a constraint on items and on sets of them.

-- name: aggregates
-- Reads sets and their items' facts; gives the aggregates, such as a total price, that a condition uses.
SELECT key AS {key}, {aggregates}
FROM (SELECT key, unnest(items) AS id FROM {sets})
JOIN {facts} USING (id)
GROUP BY key

-- name: passing
-- Reads itemsets or rules, and their sides' aggregates; gives those that pass a test.
SELECT tested.*
FROM {rows} AS tested
JOIN {s} USING (key) -- if s
JOIN {lhs} USING (lhs_key) -- if lhs
JOIN {rhs} USING (rhs_key) -- if rhs
WHERE {test}

-- name: passing_sets
-- Reads itemsets and their aggregates; gives those that pass a test, which may read their size.
SELECT tested.* EXCLUDE (s_size)
FROM (SELECT *, len(items) AS s_size FROM {sets}) AS tested
JOIN {s} USING (key) -- if s
WHERE {test}

-- name: facts
-- Reads the catalog; gives the values that a constraint computes from each item.
SELECT id, segment, {facts} FROM {catalog}

-- name: catalog
-- Reads the dictionary and the item info; gives each item its attributes, NULL where unknown.
SELECT dictionary.*, {attributes}
FROM {dictionary} AS dictionary
LEFT JOIN {info} AS info ON info.incdb_item = dictionary.item
    AND info.{side} = dictionary.{side} -- if side

-- name: labelled
-- Reads rows that have an item, and the item info; adds each item's label.
SELECT
    dictionary.*,
    info.{label}::VARCHAR AS label -- if label
    NULL::VARCHAR AS label -- unless label
FROM {items} AS dictionary
LEFT JOIN {info} AS info ON info.incdb_item = dictionary.item -- if label
    AND info.{side} = dictionary.{side} -- if side

-- name: used_items
-- Reads rows that have an item's id; returns those whose id is among some `used` ones.
SELECT * FROM {items} WHERE id IN (SELECT id FROM {used})

-- name: smallest_segment
-- Reads the segments and their sizes; returns the values of the smallest that has any baskets.
SELECT {values} FROM {segments} JOIN {sizes} USING (segment) WHERE n > 0 ORDER BY n, segment LIMIT 1

-- name: differ
-- Reads two tables of distinct rows; gives whether either has a row that the other lacks.
SELECT EXISTS (FROM {new} EXCEPT FROM {old}) OR EXISTS (FROM {old} EXCEPT FROM {new})

-- name: with_label
-- Reads labelled items; returns the first few that have `$label`, ignoring case and outer spaces.
-- It returns none if that text is an item too.
SELECT list_sort(list(DISTINCT item::VARCHAR))[:3]
FROM {items}
WHERE lower(trim(label::VARCHAR)) = lower(trim($label))
    AND NOT EXISTS (FROM {items} WHERE item::VARCHAR = $label)

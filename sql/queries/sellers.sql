-- Reads the dictionary and the items' counts; returns each item with its segment's value and count.
SELECT {by_value} AS by_value, item, n
FROM (SELECT id, segment, item FROM {items})
JOIN {counts} USING (id)

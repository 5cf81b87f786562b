-- Reads a family's items; gives those with a least count overall, with their counts in a partition.
SELECT items.* REPLACE (counts.n AS n, false AS expanded)
FROM {items} AS items
JOIN {counts} AS counts USING (id)
WHERE items.n >= {least}

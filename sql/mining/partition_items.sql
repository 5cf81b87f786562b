-- Reads a family's items; gives them with their counts in a partition, and puts out those that
-- lack a least count overall.
SELECT items.* REPLACE (counts.n AS n, false AS expanded, if(items.n >= {least}, covers, NULL) AS covers)
FROM {items} AS items
JOIN {counts} AS counts USING (id)

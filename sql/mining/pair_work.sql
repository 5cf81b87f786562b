-- Reads baskets; gives their lines, the pairs that a pass over them lists, and the longest's length.
SELECT coalesce(sum(size), 0), coalesce(sum(size * size), 0), coalesce(max(size), 0)
FROM (SELECT len(items) AS size FROM {baskets})

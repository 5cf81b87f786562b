-- Reads sets; gives what is left of each without its root, or without one item of a two-item root.
-- Every subset outside the search space is obtained in this way from the set or from a subset of it.
-- `mining/search/space.py` defines root, `depth` and `spare`.
WITH rooted AS (
    SELECT key, a.segment, items, spare, len(items) - depth AS root_size, a.code AS code1, b.code AS code2
    FROM {sets}
    JOIN {items} AS a ON a.id = items[1]
    JOIN {items} AS b ON b.id = items[2]
),
sides AS (
    SELECT xor(key, code1) AS key, segment, items[2:] AS items
    FROM rooted
    WHERE if(root_size = 1, spare != 3, spare & 1 = 0)
    UNION ALL
    SELECT xor(key, code2), segment, items[:1] || items[3:]
    FROM rooted
    WHERE root_size = 2 AND spare & 2 = 0
    UNION ALL
    SELECT xor(xor(key, code1), code2), segment, items[3:]
    FROM rooted
    WHERE root_size = 2 AND spare != 3
)
SELECT key, any_value(segment) AS segment, any_value(items) AS items
FROM sides
WHERE len(items) BETWEEN 2 AND {longest}
GROUP BY key

-- Reads the bits; lays the strips end to end in pages, giving each its page and its start there.
WITH strips AS (
    SELECT *, (sum(width) OVER (ORDER BY root, multiplier, strip) - width)::BIGINT AS address
    FROM (SELECT DISTINCT root, multiplier, strip FROM {bits})
    JOIN (SELECT root, count(*) AS width FROM {partners} GROUP BY root) USING (root)
)
SELECT * EXCLUDE (address), address // {page_size} AS page, address % {page_size} AS start
FROM strips

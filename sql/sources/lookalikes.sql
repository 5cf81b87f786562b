-- Reads a column of items; gives the groups that differ only in case, width or a final period.
SELECT list(item ORDER BY item) AS spellings
FROM (SELECT DISTINCT {item} AS item FROM {rows})
GROUP BY rtrim(lower(translate(item, {wide}, {narrow})), '.')
HAVING count(*) > 1

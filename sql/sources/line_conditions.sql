-- Reads lines that carry some of the source's columns, and perhaps item info; returns the lines
-- with the results of a user's conditions on those columns.
SELECT {results}, {own}
FROM (
    SELECT {visible}
    FROM {lines} AS line
    LEFT JOIN {info} AS info ON incdb_item = line.item  -- if info
)

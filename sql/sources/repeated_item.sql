-- Reads item info; gives the first item that has more than one row.
SELECT incdb_item FROM {info} GROUP BY ALL HAVING count(*) > 1 ORDER BY ALL LIMIT 1

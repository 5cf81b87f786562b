-- Reads the log of changes; gives the time of the latest run beyond the number to keep.
SELECT max(found) FROM {log} GROUP BY run ORDER BY run DESC LIMIT 1 OFFSET {keep}

-- Reads each line's cells; gives the items of the lines that are not blank.
SELECT [value FOR value IN [{tidy} FOR cell IN cells] IF value IS NOT NULL] AS item, {path} AS incdb_file
FROM {lists}
WHERE len(item) > 0

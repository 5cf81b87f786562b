-- Reads the rows that a task has produced; makes the rows that it sends on or keeps.

-- name: addressed
-- Each row with the number of the task that receives it. The hash is hashed again, so that the
-- split is independent of any other split on the same key.
SELECT *, hash(hash({hash})) % {tasks} AS incdb_address FROM {rows}

-- name: summed
-- Adds up the shards' counts for rows that are equal in all other columns, then filters the totals.
SELECT *
FROM (SELECT * REPLACE ({sums}) FROM {rows} GROUP BY ALL)
WHERE {condition}

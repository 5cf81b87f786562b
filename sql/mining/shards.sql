-- Counting listed sets in shards.

-- name: numbered
-- Reads a table of sets; gives each with its rowid, which a copy in another process would lose.
SELECT rowid AS number, items FROM {sets}

-- name: occurring
-- Reads numbered sets with their counts in one shard; gives the counts that are not 0.
SELECT number AS set_row, n FROM {counted} WHERE n != 0

-- name: no_counts
SELECT 0 AS set_row, 0 AS n LIMIT 0

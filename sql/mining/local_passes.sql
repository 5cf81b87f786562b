-- Combining the sets that were mined in each shard separately.

-- name: reported
-- Reads one shard's sets; gives them in a form whose `n` and `shards` can be added up.
SELECT *, 1 AS shards FROM {sets}

-- name: count_reported
-- Reads the totals of all shards' sets; gives their number, and how many most shards reported.
SELECT count(*), count(*) FILTER (2 * shards > {shards}) FROM {found}

-- name: unverified
-- Gives the sets that some shard did not report, and that must be counted again.
SELECT * EXCLUDE (n, shards) FROM {found} WHERE shards < {shards}

-- name: exact
-- Gives the sets that all shards reported, with their counts.
SELECT * EXCLUDE (shards) FROM {found} WHERE shards = {shards}

-- What `explain` runs its query on.

-- name: sample
-- Reads lines; returns those of a repeatable sample of the baskets.
SELECT * FROM {lines}
WHERE tid IN (SELECT tid FROM (SELECT DISTINCT tid FROM {lines}) ORDER BY hash(tid) LIMIT {size})

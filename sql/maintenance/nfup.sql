-- Verifying the sets that were found in NFUP's open partition.

-- name: with_sides
-- Reads sets and the sides of their rules; returns both. A side has a NULL `depth`.
SELECT * FROM {sets} UNION ALL BY NAME SELECT * FROM {sides}

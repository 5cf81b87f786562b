-- A tally is two tables: the sets (key, segment, items) whose sums are known, and those sums.

-- name: no_sets
SELECT 0::UHUGEINT AS key, 0 AS segment, []::INTEGER[] AS items LIMIT 0

-- name: unknown
-- Reads sets; gives each one that has no sums yet.
SELECT DISTINCT ON (key) key, segment, items FROM {wanted} ANTI JOIN {sets} USING (key)

-- name: add_change
-- Reads the sums over a change, and adds them to the stored ones. A row without baskets is deleted.
MERGE INTO {sums} AS old
USING {change} AS new ON old.key = new.key {same_strata}
WHEN MATCHED AND old.n + new.n = 0 THEN DELETE
WHEN MATCHED THEN UPDATE SET {added}
WHEN NOT MATCHED AND new.n != 0 THEN INSERT BY NAME

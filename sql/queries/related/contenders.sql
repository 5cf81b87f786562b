-- The partners that are in an item's list or could soon enter it. `contenders.py` has the invariant.

-- name: new_bounds
-- Reads items and their cutoffs; returns the bounds of each, which leave its figures room to fall.
SELECT id, 0.85 * coalesce(cutoff, 0)::DOUBLE AS floor, ceil(0.8 * n)::BIGINT AS low_n
FROM {items}
LEFT JOIN {cutoffs} USING (id)

-- name: add_bounds
-- Gives bounds to the new items. All their partners are contenders.
INSERT INTO {bounds}
SELECT id, 0, ceil(0.8 * n) FROM {items} ANTI JOIN {bounds} USING (id)

-- name: select
-- Reads partners; returns those that are contenders. A changed pair is returned if it was one before
-- the change or is one now, together with the count that is `needed` to be one.
SELECT
    lhs_key,
    rhs_key,
    n,
    needed  -- if is_change
FROM (
    SELECT pair.*, lhs.floor * rhs.low_damped + $discount::DOUBLE AS needed
    FROM {partners} AS pair
    JOIN {bounds} AS lhs ON lhs.id = lhs_key
    JOIN (SELECT id, pow(low_n, $damping::DOUBLE) AS low_damped FROM {bounds} OFFSET 0) AS rhs
        ON rhs.id = rhs_key
)
WHERE greatest(n, old_n) >= needed  -- if is_change
WHERE n >= needed  -- unless is_change

-- name: merge
-- Reads partners that were or are contenders, with their counts now; stores those that still are.
MERGE INTO {contenders} AS old
USING {selected} AS new USING (lhs_key, rhs_key)
WHEN MATCHED AND new.n < greatest(needed, {least}) THEN DELETE
WHEN MATCHED THEN UPDATE SET n = new.n
WHEN NOT MATCHED AND new.n >= greatest(needed, {least}) THEN INSERT VALUES (lhs_key, rhs_key, new.n)

-- name: stale
-- Reads items and their cutoffs among the contenders; returns those that are outside their bounds.
SELECT id, n
FROM {items}
JOIN {bounds} USING (id)
LEFT JOIN {cutoffs} USING (id)
WHERE n < low_n OR coalesce(cutoff, 0) < floor * (1 + 1e-9)

-- name: lower_bounds
-- Reads new bounds for some items; lowers the stored ones to them.
UPDATE {bounds} AS old
SET floor = least(old.floor, new.floor), low_n = least(old.low_n, new.low_n)
FROM {new} AS new
WHERE new.id = old.id

-- Comparing a view's stored copy of the item info with the item info as it is now.

-- name: differs
-- Returns whether the two differ in some columns, which are compared as text.
WITH old AS (SELECT {columns} FROM {old}), new AS (SELECT {columns} FROM {new})
SELECT EXISTS (FROM old EXCEPT FROM new) OR EXISTS (FROM new EXCEPT FROM old)

-- name: labels_differ
-- Returns whether any item has another label.
SELECT count(*) > 0
FROM {old} AS old
FULL JOIN {new} AS new USING (incdb_item)
WHERE old.{label}::VARCHAR IS DISTINCT FROM new.{label}::VARCHAR

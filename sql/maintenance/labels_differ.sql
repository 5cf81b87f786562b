-- Reads the item info as it was and as it is; gives whether any item's label has changed.
SELECT bool_or(old.{label}::VARCHAR IS DISTINCT FROM new.{label}::VARCHAR)
FROM {old} AS old
FULL JOIN {new} AS new USING (incdb_item)

-- Reads the dictionary; gives the items that pass the item filter and may be frequent.
SELECT id::{type} AS id, item, lines
FROM {dictionary} JOIN {classes} USING (id)
WHERE covers IS NOT NULL AND lines >= {threshold}

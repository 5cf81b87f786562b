-- Reads item info; gives its distinct rows that name an item.
SELECT DISTINCT * FROM {rows} WHERE incdb_item IS NOT NULL

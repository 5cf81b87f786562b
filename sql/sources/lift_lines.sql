-- Reads lines; gives them with each item's level in its place, or NULL if it has none.
SELECT tid, ts, {level} AS item, file FROM {lines} LEFT JOIN {levels} USING (item)

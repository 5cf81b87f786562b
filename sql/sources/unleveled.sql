-- Reads lines; counts their items that have no level, and gives the first.
SELECT count(item), min(item) FROM (SELECT DISTINCT item FROM {lines}) ANTI JOIN {levels} USING (item)

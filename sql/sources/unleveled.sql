-- Reads items; counts those that have no level, and gives the first.
SELECT count(item), min(item) FROM {items} ANTI JOIN {levels} USING (item)

-- Reads sets with their ordinals; returns their items and counts, the most frequent first.
SELECT {items} AS itemset, n AS count FROM {sets} ORDER BY n DESC, len(ordinals) ASC, ordinals ASC

-- Reads sets; gives the sizes of the shortest and the longest.
SELECT coalesce(min(len(items)), 2), coalesce(max(len(items)), 2) FROM {sets}

-- Reads changes; gives the added before the removed, the most frequent first.
SELECT * FROM {changes} ORDER BY change, count DESC, {identity}

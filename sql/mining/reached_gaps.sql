-- Reads gaps and subsets' keys; gives the gaps among those subsets, with the counts handed down.
SELECT key, items, n FROM {gaps} JOIN {below} USING (key)

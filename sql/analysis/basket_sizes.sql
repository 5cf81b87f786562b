-- Reads lines; gives each basket's number of distinct items, and its first and last time.
SELECT tid, count(DISTINCT item) AS size, min(ts) AS first, max(ts) AS last FROM {lines} GROUP BY tid

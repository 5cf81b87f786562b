-- Reads parents; gives how many pairs of them share a prefix.
SELECT coalesce(sum(siblings * (siblings - 1) // 2), 0)
FROM (SELECT count(*) AS siblings FROM {parents} GROUP BY prefix)

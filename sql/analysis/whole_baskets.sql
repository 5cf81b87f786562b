-- Reads lines and some baskets' ids; gives those baskets, with their first time and sorted items.
SELECT tid, min(ts) AS ts, list_sort(list_distinct(list(item)), 'ASC') AS items
FROM {lines}
SEMI JOIN {tids} USING (tid)
GROUP BY tid

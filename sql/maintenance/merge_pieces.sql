-- Reads pieces; gives baskets, uniting the pieces of those that are split.
SELECT tid, items, ts AS newest FROM {pieces} ANTI JOIN {split} AS split USING (tid)
UNION ALL
SELECT tid, list_distinct(flatten(list(items))), max(ts)
FROM {pieces} SEMI JOIN {split} AS split USING (tid)
GROUP BY tid

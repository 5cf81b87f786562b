-- Reads itemsets or rules; gives the best of each group, ties included.
SELECT * FROM {rows} QUALIFY rank() OVER ({groups} ORDER BY {order}) <= {top}

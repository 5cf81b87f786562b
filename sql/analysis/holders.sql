-- Reads lines and some items; gives the baskets that have them all.
SELECT tid FROM {lines} SEMI JOIN {wanted} USING (item) GROUP BY tid HAVING count(DISTINCT item) = {size}

-- Reads pieces; gives the baskets that have more than one.
SELECT tid FROM {pieces} GROUP BY tid HAVING count(*) > 1

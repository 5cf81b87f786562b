-- Reads lines; gives their number, the number of baskets, and the lines that belong to none.
SELECT count(*), count(DISTINCT tid), count(*) - count(tid) FROM {lines}

-- Reads lines; gives their number, and how many belong to no basket.
SELECT count(*), count(*) - count(tid) FROM {lines}

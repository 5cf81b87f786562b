-- Reads pieces that know their period; gives the time of each period's first line.
SELECT begins, min(ts) AS ts FROM {pieces} GROUP BY begins

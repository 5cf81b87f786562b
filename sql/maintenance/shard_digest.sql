-- Reads pieces; gives their lines, the sum of their fingerprints, and their last tid and time.
SELECT sum(lines) AS lines, sum(print) AS print, max({tid}) AS tid, max(ts) AS ts FROM {pieces}

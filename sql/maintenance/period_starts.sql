-- Reads pieces; gives their periods in order. One with no set beginning begins with its first line.
SELECT epoch_us(begins), epoch_us(coalesce(begins, min(ts)))
FROM {pieces}
GROUP BY begins
ORDER BY begins

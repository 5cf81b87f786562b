-- Reads lines; gives the time of the newest that belongs to a basket.
SELECT max(ts) AS ts FROM {lines} WHERE tid IS NOT NULL AND isfinite(ts)

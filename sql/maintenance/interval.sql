-- Gives a text's length in seconds, or NULL if it is no interval, and whether it counts months.
SELECT epoch(length), year(length) != 0 OR month(length) != 0
FROM (SELECT TRY_CAST($text AS INTERVAL) AS length)

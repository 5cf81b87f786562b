-- Reads lines; gives the number of baskets.
SELECT count(*) FROM (SELECT tid FROM {lines} GROUP BY tid) WHERE tid IS NOT NULL

-- Reads lines; gives how many each item has.
SELECT item, count(*) AS n FROM {lines} GROUP BY item

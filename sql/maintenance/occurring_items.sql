-- Reads lines; gives how many each item has.
SELECT item, count(*) AS lines FROM {lines} GROUP BY item

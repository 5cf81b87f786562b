-- Reads lines; counts the baskets of some items.
SELECT item, count(DISTINCT tid) AS n FROM {lines} SEMI JOIN {items} USING (item) GROUP BY item

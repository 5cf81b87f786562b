-- Reads lines; gives those of the baskets that hold a required item.
SELECT *
FROM {lines}
WHERE tid IN (SELECT tid FROM {every} SEMI JOIN {required} USING (item))

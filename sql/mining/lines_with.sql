-- Reads lines; gives those of the baskets that hold a required item.
SELECT *
FROM {lines}
WHERE tid IN (SELECT tid FROM {all_lines} SEMI JOIN {required} USING (item))

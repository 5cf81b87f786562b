-- Reads lines; counts the baskets of each item that could be in more than the one with most lines.
WITH top AS (
    SELECT count(DISTINCT tid) AS n
    FROM {lines}
    WHERE item = (SELECT arg_max(item, lines) FROM {dictionary})
)
SELECT count(DISTINCT tid) AS n
FROM {lines}
WHERE item IN (SELECT item FROM {dictionary} WHERE lines >= (SELECT n FROM top))
GROUP BY item

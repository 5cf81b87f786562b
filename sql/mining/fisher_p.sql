-- Reads 2×2 tables and their one or two tails; gives each table its p-value.
SELECT *
FROM {cells}
JOIN (SELECT a, b, c, d, least(1, sum(part)) AS p FROM {tails} GROUP BY ALL) USING (a, b, c, d)

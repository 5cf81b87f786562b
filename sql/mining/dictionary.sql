-- Reads lines; numbers their items, and gives each one's lines: an upper bound on its count.
SELECT row_number() OVER (ORDER BY count(*), item)::INTEGER AS id, item, count(*) AS lines
FROM {lines}
WHERE item IS NOT NULL
GROUP BY item

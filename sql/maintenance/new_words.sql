-- Reads items; gives the next ids to those that the dictionary lacks.
SELECT (SELECT count(*) FROM {dictionary}) + row_number() OVER (ORDER BY n, item) AS id, item
FROM {occurring} ANTI JOIN {dictionary} AS dictionary USING (item)
WHERE item IS NOT NULL

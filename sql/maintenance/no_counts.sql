-- Gives the columns of item counts, and no rows.
SELECT 0 AS id, 0 AS n LIMIT 0

-- Reads placed pairs; gives the commonest frequent ones of the roots that have the most.
WITH frequent AS (SELECT root, places, n FROM {pairs} WHERE n >= {threshold})
SELECT *
FROM frequent
WHERE root IN (SELECT root FROM frequent GROUP BY root ORDER BY count(*) DESC, root LIMIT {roots})
QUALIFY row_number() OVER (PARTITION BY root ORDER BY n DESC, places) <= {each}

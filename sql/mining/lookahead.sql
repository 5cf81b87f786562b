-- Chains of frequent sets, each one item longer than the last.

-- name: first
-- Reads a level's parents. For up to `roots` first items, takes the prefix that has the largest number
-- of frequent extensions, and gives up to `each` of those with the highest counts.
WITH frequent AS (SELECT *, items[1] AS first_id FROM {parents} WHERE n >= {threshold}),
widest AS (
    SELECT arg_max(prefix, siblings) AS prefix
    FROM (SELECT first_id, prefix, count(*) AS siblings FROM frequent GROUP BY ALL)
    GROUP BY first_id
    ORDER BY max(siblings) DESC, first_id
    LIMIT {roots}
)
SELECT *
FROM frequent SEMI JOIN widest USING (prefix)
QUALIFY row_number() OVER (PARTITION BY prefix ORDER BY n DESC, last_id) <= {each}

-- name: longer
-- Reads the chains' extensions; gives each chain's most frequent one, extended by each of the others.
SELECT first_id, segment, last_id, list_append(first(items) OVER by_count, last_id) AS items
FROM {chains}
WINDOW by_count AS (PARTITION BY first_id ORDER BY n DESC, last_id)
QUALIFY row_number() OVER by_count > 1

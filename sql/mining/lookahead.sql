-- Chains of frequent sets, each one item longer than the last.

-- name: first
-- Reads a level's parents. Of each of some first items, takes the prefix with the most frequent
-- extensions, and gives the commonest of those.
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
-- Reads the chains' extensions; gives each chain's commonest one, extended by each of its others.
SELECT first_id, segment, last_id, list_append(first(items) OVER commonest, last_id) AS items
FROM {chains}
WINDOW commonest AS (PARTITION BY first_id ORDER BY n DESC, last_id)
QUALIFY row_number() OVER commonest > 1

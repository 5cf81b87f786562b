-- Reads chains' extensions; gives each root's commonest one, extended by each of its others.
SELECT root, list_append(first(places) OVER commonest, places[-1]) AS places
FROM {chains}
WINDOW commonest AS (PARTITION BY root ORDER BY n DESC, places[-1])
QUALIFY row_number() OVER commonest > 1

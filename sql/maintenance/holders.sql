-- Reads baskets; gives those with a promoted set's first item. Any new candidate lies only in them.
WITH lookup AS (
    SELECT list(id IN (SELECT id FROM {promoted}) ORDER BY id) AS is_promoted
    FROM range(1, (SELECT max(id) + 1 FROM {promoted})) AS ids (id)
)
SELECT items
FROM (SELECT items FROM {baskets} OFFSET 0)
WHERE list_bool_or(list_select((SELECT is_promoted FROM lookup), items))

-- Reads baskets; gives those with two or more ranked items, as lists of ranks.
WITH lookup AS (
    SELECT list(rank ORDER BY id) AS rank_by_id
    FROM range(1, (SELECT max(id) + 1 FROM {ranks})) AS ids (id)
    LEFT JOIN {ranks} USING (id)
)
SELECT
    list_filter(
        list_select((SELECT rank_by_id FROM lookup), items), lambda rank: rank IS NOT NULL
    ) AS items,
    {weight}::INTEGER AS weight
FROM {baskets}
WHERE len(items) > 1

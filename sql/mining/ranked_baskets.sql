-- Reads baskets; gives them as lists of the ranks of those items that have one.
WITH lookup AS (
    SELECT list(rank::{type} ORDER BY id) AS rank_by_id
    FROM range(1, (SELECT max(id) + 1 FROM {ranks})) AS ids (id)
    LEFT JOIN {ranks} USING (id)
)
SELECT if({has_all}, ranks, list_filter(ranks, lambda rank: rank IS NOT NULL)) AS items, weight
FROM (
    SELECT list_select((SELECT rank_by_id FROM lookup), items) AS ranks, weight
    FROM (SELECT items, {weight}::INTEGER AS weight FROM {baskets} WHERE len(items) > 1 OFFSET 0)
)

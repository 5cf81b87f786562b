-- Reads ranked rules and baskets; gives each basket's best new items, and the place of the best
-- rule for each. A left side is looked for only in the baskets that have its rarest item.
WITH lines AS (SELECT tid, unnest(items) AS item FROM {baskets}),
sided AS (SELECT lhs, rhs, place, min(place) OVER (PARTITION BY lhs) AS side FROM {rules}),
members AS (
    SELECT *, row_number() OVER (PARTITION BY side ORDER BY baskets ASC NULLS FIRST, item) AS rarity
    FROM (SELECT side, len(lhs) AS size, unnest(lhs) AS item FROM sided WHERE side = place)
    LEFT JOIN (SELECT item, count(*) AS baskets FROM lines GROUP BY item) USING (item)
),
anchored AS (SELECT tid, side, size FROM lines JOIN members USING (item) WHERE rarity = 1),
matched AS (
    SELECT tid, side FROM anchored WHERE size = 1
    UNION ALL
    SELECT tid, side
    FROM (SELECT tid, side, members.size, item FROM anchored JOIN members USING (side) WHERE rarity > 1)
    SEMI JOIN lines USING (tid, item)
    GROUP BY tid, side, size
    HAVING count(*) = size - 1
),
offers AS (
    SELECT side, item, min(place) AS place
    FROM (SELECT side, place, unnest(rhs) AS item FROM sided)
    GROUP BY side, item
)
SELECT tid, item, place
FROM (SELECT tid, item, min(place) AS place FROM matched JOIN offers USING (side) GROUP BY tid, item)
ANTI JOIN lines USING (tid, item)
QUALIFY row_number() OVER (PARTITION BY tid ORDER BY place ASC, item ASC) <= {n}

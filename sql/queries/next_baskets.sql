-- Baskets with what their customer bought next. Items are ids of `queries/next_rules/next_baskets.py`.

-- name: dictionary
-- Reads a dictionary; gives each item two ids: an odd one for now, and an even one for next.
SELECT * REPLACE ((2 * id - (NOT is_next)::INTEGER)::INTEGER AS id), is_next AS {is_next}
FROM {items}, (VALUES (false), (true)) AS _ (is_next)

-- name: next
-- Reads baskets; gives those that have a next one, each with that one's lists as `later`.
SELECT *, [lead({lists}) OVER visits] AS later
FROM {baskets}
WHERE customer IS NOT NULL AND isfinite(start)
WINDOW visits AS (PARTITION BY segment, customer ORDER BY {order})
QUALIFY later[1] IS NOT NULL

-- name: within
-- Reads baskets and the last start that is old enough in each segment; gives the baskets up to
-- then, each with the lists of those that follow it in time.
WITH placed AS (
    SELECT *, row_number() OVER (PARTITION BY segment, customer ORDER BY {order}) AS place
    FROM {baskets}
    WHERE isfinite(start)
),
spanned AS (
    SELECT *, if(customer IS NULL, 0, max(place) OVER soon - place) AS following
    FROM placed
    WINDOW soon AS (
        PARTITION BY segment, customer ORDER BY start ASC RANGE BETWEEN CURRENT ROW AND {within} FOLLOWING
    )
)
SELECT * EXCLUDE (place, following, ripe), coalesce(list({lists}) OVER soon, []) AS later
FROM spanned JOIN {ripe} USING (segment)
WINDOW soon AS (
    PARTITION BY segment, customer ORDER BY place ASC ROWS BETWEEN 1 FOLLOWING AND following FOLLOWING
)
QUALIFY start <= ripe

-- name: joined
-- Reads baskets with their later ones; gives each as one basket with the items of both.
SELECT * EXCLUDE (later) REPLACE (
    [2 * id - 1 FOR id IN items] || [2 * id FOR id IN list_distinct(flatten([b.items FOR b IN later]))] AS items
    {with_values}
)
FROM {baskets}

-- name: with_values
, [2 * id - 1 FOR id IN line_items] || [2 * id FOR id IN flatten([b.line_items FOR b IN later])] AS line_items,
amounts || flatten([b.amounts FOR b IN later]) AS amounts

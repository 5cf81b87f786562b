-- Items to suggest for baskets, from an answer's rules.
-- Baskets and ranked rules have the `by_value` of their segment, which is 0 without `by`.

-- name: rows_of_segment
-- Reads an answer and one segment; returns the answer's rows in that segment.
SELECT * EXCLUDE (incdb_by)
FROM (SELECT *, {by_value} AS incdb_by FROM {answer})
WHERE EXISTS (FROM {segment} WHERE by_value IS NOT DISTINCT FROM incdb_by)

-- name: rank
-- Reads an answer's rules; gives each its rank, `place`. A tie goes to the simpler rule.
SELECT
    *,
    row_number() OVER (
        ORDER BY {order}, confidence DESC, lift DESC, count DESC,
            len(rhs) ASC, len(lhs) ASC, lhs ASC, rhs ASC
    ) AS place
FROM {rules}

-- name: dictionary
-- Reads an answer's rules; gives a dictionary of their items.
SELECT row_number() OVER (ORDER BY item)::INTEGER AS id, 0 AS segment, item
FROM (SELECT DISTINCT unnest(lhs || rhs) AS item FROM {rules})

-- name: keys
-- Reads ranked rules; gives each the keys and sizes that a constraint is tested on.
SELECT
    *,
    3 * place AS key,
    3 * place + 1 AS lhs_key,
    3 * place + 2 AS rhs_key,
    len(lhs) + len(rhs) AS s_size,
    len(lhs) AS lhs_size,
    len(rhs) AS rhs_size
FROM {rules}

-- name: sets
-- Reads keyed rules and their dictionary; gives the item ids behind each key.
SELECT key, list(id) AS items
FROM (
    SELECT key, unnest(lhs || rhs) AS item FROM {rules}
    UNION ALL
    SELECT lhs_key, unnest(lhs) FROM {rules}
    UNION ALL
    SELECT rhs_key, unnest(rhs) FROM {rules}
)
JOIN {dictionary} USING (item)
GROUP BY key

-- name: given_items
-- Gives the bound texts as items of the source's type. One that would be rounded (2.6) is NULL.
SELECT DISTINCT
    if(NOT {rounds} OR TRY_CAST(typed AS DOUBLE) = TRY_CAST(text AS DOUBLE), typed, NULL) AS item
FROM (SELECT text, TRY_CAST(text AS {type}) AS typed FROM unnest($texts::VARCHAR[]) AS _(text))

-- name: labelled_items
-- Reads rules or related items; gives each item that can lead to a suggestion, with its label.
SELECT DISTINCT unnest(lhs) AS item, unnest(lhs_labels) AS label FROM {answer}  -- if are_rules
SELECT DISTINCT item, item_label AS label FROM {answer}  -- unless are_rules

-- name: one_basket
-- Reads the given items and their segment; returns them as one basket.
SELECT 0 AS tid, by_value, (SELECT coalesce(list(item), []) FROM {items} WHERE item IS NOT NULL) AS items
FROM {segment}

-- name: in_segment
-- Reads lines and one segment; returns the lines with that segment's `by_value`.
SELECT * FROM {lines} CROSS JOIN {segment}

-- name: numbered
SELECT row_number() OVER () AS basket, * FROM {baskets}

-- name: baskets
-- Reads lines; gives baskets of items in the rules' type, without the items that the cast would change.
SELECT tid, by_value, list(DISTINCT typed) FILTER (cast_to_type(typed, item) = item) AS items
FROM (SELECT tid, by_value, item, TRY_CAST(item AS {type}) AS typed FROM {lines} WHERE tid IS NOT NULL)
GROUP BY tid, by_value
HAVING coalesce(count(DISTINCT item) <= {max_size}, true)

-- name: suggestions
-- Reads ranked rules and baskets; gives each basket's best new items, and the place of the best
-- rule for each. A left side is looked for only in the baskets that have its rarest item.
WITH lines AS (SELECT tid, by_value, unnest(items) AS item FROM {baskets}),
sided AS (SELECT by_value, lhs, rhs, place, min(place) OVER (PARTITION BY by_value, lhs) AS side FROM {rules}),
members AS (
    SELECT *, row_number() OVER (PARTITION BY side ORDER BY baskets ASC NULLS FIRST, item) AS rarity
    FROM (SELECT by_value AS own, side, len(lhs) AS size, unnest(lhs) AS item FROM sided WHERE side = place)
    LEFT JOIN (SELECT item, count(*) AS baskets FROM lines GROUP BY item) USING (item)
),
anchored AS (
    SELECT tid, by_value, side, size
    FROM lines JOIN members USING (item)
    WHERE rarity = 1 AND own IS NOT DISTINCT FROM by_value
),
matched AS (
    SELECT tid, by_value, side FROM anchored WHERE size = 1
    UNION ALL
    SELECT tid, by_value, side
    FROM (SELECT tid, by_value, side, members.size, item FROM anchored JOIN members USING (side) WHERE rarity > 1) AS needed
    SEMI JOIN lines ON lines.tid = needed.tid AND lines.item = needed.item AND lines.by_value IS NOT DISTINCT FROM needed.by_value
    GROUP BY tid, by_value, side, size
    HAVING count(*) = size - 1
),
offers AS (
    SELECT side, item, min(place) AS place
    FROM (SELECT side, place, unnest(rhs) AS item FROM sided)
    GROUP BY side, item
)
SELECT tid, by_value, item, place
FROM (SELECT tid, by_value, item, min(place) AS place FROM matched JOIN offers USING (side) GROUP BY ALL) AS offer
ANTI JOIN lines ON lines.tid = offer.tid AND lines.item = offer.item AND lines.by_value IS NOT DISTINCT FROM offer.by_value
QUALIFY row_number() OVER (PARTITION BY tid, by_value ORDER BY place ASC, item ASC) <= {n}

-- name: rows
-- Reads suggestions and their rules; returns the result, each basket's best first.
SELECT
    {ids},  -- if ids
    basket.item,
    rhs_labels[list_position(rhs, basket.item)] AS label,  -- if has_labels
    {columns}
FROM {suggestions} AS basket
JOIN {rules} AS rule USING (place)
ORDER BY basket.tid ASC, basket.by_value ASC, place ASC, basket.item ASC

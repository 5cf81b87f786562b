-- The bestsellers that may fill up suggestions. Every row has the `by_value` of its segment.

-- name: by_sales
-- Reads items with their counts; returns each with its place in its segment, from 1.
SELECT by_value, item, row_number() OVER (PARTITION BY by_value ORDER BY n DESC, item ASC) AS place
FROM {sellers}

-- name: sellers
-- Reads the result of `by_sales`; returns each with its kind.
SELECT * FROM {by_sales} JOIN {kinds} USING (item)

-- name: dictionary
-- Reads the sellers and some other items; numbers them all.
SELECT row_number() OVER ()::INTEGER AS id, 0 AS segment, item
FROM (SELECT item FROM {sellers} UNION SELECT item FROM {items})
WHERE item IS NOT NULL

-- name: kinds
-- Reads items and their facts; returns each with its kind, which is the id of one item with the same facts,
-- and a hash of the facts that it must share with its partner, as either side.
SELECT
    items.id,
    items.item,
    min(items.id) OVER (PARTITION BY {facts}) AS kind,
    hash({lhs}) AS as_lhs,
    hash({rhs}) AS as_rhs
FROM {items} AS items {joins}

-- name: with_ids
-- Reads pairs of items; returns each with the ids that a constraint is tested on.
SELECT pair.*, lhs.id AS lhs_key, rhs.id AS rhs_key
FROM {pairs} AS pair
JOIN {items} AS lhs ON lhs.item = pair.item
JOIN {items} AS rhs ON rhs.item = pair.related

-- name: wanted
-- Reads kinds in segments; returns each once. At first they are all short of fillers.
SELECT DISTINCT by_value, kind FROM {kinds}

-- name: none
-- The table of fillers, before any is found.
SELECT by_value, id AS kind, item, place FROM {sellers} LIMIT 0

-- name: batch
-- Reads kinds that are short of fillers; pairs each with the sellers in a range of places.
SELECT short.by_value, short.kind AS lhs_key, seller.id AS rhs_key, seller.item, place
FROM {short} AS short
JOIN {kinds} AS lhs ON lhs.id = short.kind
JOIN {sellers} AS seller ON seller.as_rhs = lhs.as_lhs AND seller.by_value IS NOT DISTINCT FROM short.by_value
WHERE place > {start} AND place <= {end}

-- name: first
-- Reads the pairs that are allowed; returns the first few of each kind.
SELECT by_value, lhs_key AS kind, item, place
FROM {allowed}
QUALIFY row_number() OVER (PARTITION BY by_value, lhs_key ORDER BY place ASC) <= {most}

-- name: still_short
-- Reads kinds and their fillers; returns those that do not have enough yet.
SELECT by_value, kind FROM {short}
EXCEPT
SELECT by_value, kind FROM {found} GROUP BY by_value, kind HAVING count(*) >= {most}

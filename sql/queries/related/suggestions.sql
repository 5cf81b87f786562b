-- Items to suggest for baskets, from each item's partners and then from the bestsellers.
-- Every row has the `by_value` of its segment, which is 0 without `by`.

-- name: lines
-- Reads numbered baskets; returns a row for each of their items.
SELECT basket, by_value, unnest(items) AS item FROM {baskets}

-- name: lists
-- Reads the answer of `related`; returns the lists of the items in some lines.
SELECT by_value, item, related, score FROM {lists} WHERE item IN (SELECT item FROM {lines})

-- name: best
-- Reads lines and their items' partners; returns each basket's best new items. The squares are added
-- as whole numbers, so that equal sums tie whatever the order of adding.
WITH totals AS (
    SELECT
        basket,
        related AS item,
        sum((score * score * 2 ** {bits})::HUGEINT) AS total,
        max(score) AS most
    FROM {offers}
    GROUP BY basket, related
)
SELECT *, row_number() OVER (PARTITION BY basket ORDER BY total DESC, item ASC) AS place
FROM totals
ANTI JOIN {lines} USING (basket, item)
QUALIFY place <= {n}

-- name: offers
-- Reads lines and the lists; returns each partner of each line.
SELECT basket, line.item, related, score
FROM {lines} AS line
JOIN {lists} AS list ON list.item = line.item AND list.by_value IS NOT DISTINCT FROM line.by_value

-- name: explained
-- Reads the best new items and the offers; returns each with the item that added most to its score.
SELECT best.basket, best.item, place, total::DOUBLE / 2 ** {bits} AS score, min(offer.item) AS because
FROM {best} AS best
JOIN {offers} AS offer ON offer.basket = best.basket AND related = best.item AND offer.score = most
GROUP BY best.basket, best.item, place, total

-- name: short
-- Reads baskets and their suggestions; returns those that have too few, and how many they have.
SELECT *, coalesce(suggested, 0) AS found
FROM {baskets}
LEFT JOIN (SELECT basket, count(*) AS suggested FROM {suggestions} GROUP BY basket) USING (basket)
WHERE found < {n}

-- name: bestsellers
-- Reads baskets and the sellers with their places; returns enough of them for each basket to get `n` new items.
SELECT basket, item, place
FROM (SELECT basket, by_value, unnest(range(1, least({n} + len(items), {most}) + 1)) AS place FROM {baskets}) AS wanted
JOIN (SELECT by_value AS own, item, place FROM {sellers}) USING (place)
WHERE own IS NOT DISTINCT FROM by_value

-- name: line_kinds
-- Reads baskets; returns the kinds of each one's items.
SELECT DISTINCT basket, by_value, kind
FROM (SELECT basket, by_value, unnest(items) AS item FROM {short})
JOIN {kinds} USING (item)

-- name: allowed_sellers
-- Reads those kinds, and each kind's fillers; returns the fillers of each basket's items.
SELECT DISTINCT basket, filler.item, place
FROM {kinds} AS line
JOIN {fillers} AS filler ON filler.kind = line.kind AND filler.by_value IS NOT DISTINCT FROM line.by_value

-- name: fill
-- Reads baskets with too few suggestions, and the sellers offered; returns those that fill them up.
SELECT basket, item, found + row_number() OVER (PARTITION BY basket ORDER BY offer.place ASC) AS place
FROM (
    SELECT * FROM {offered}
    ANTI JOIN {lines} USING (basket, item)
    ANTI JOIN {suggestions} USING (basket, item)
) AS offer
JOIN {short} USING (basket)
QUALIFY found + row_number() OVER (PARTITION BY basket ORDER BY offer.place ASC) <= {n}

-- name: rows
-- Reads suggestions and their baskets; returns them as users see them, each basket's best first.
WITH labels AS NOT MATERIALIZED (SELECT incdb_item AS known, {label}::VARCHAR AS text FROM {info})  -- if label
SELECT
    {first},  -- if first
    suggestion.item,
    (SELECT text FROM labels WHERE known = suggestion.item) AS label,  -- if label
    score,
    because,
    (SELECT text FROM labels WHERE known = because) AS because_label,  -- if label
    because IS NULL AS is_filler
FROM {suggestions} AS suggestion
JOIN {baskets} AS basket ON basket.basket = suggestion.basket
ORDER BY basket.tid ASC, basket.by_value ASC, suggestion.place ASC

-- Items to suggest for baskets, from each item's partners and then from the bestsellers.
-- Every row has the `by_value` of its segment, which is 0 without `by`.

-- name: lines
-- Reads numbered baskets; gives a row for each of their items.
SELECT basket, by_value, unnest(items) AS item FROM {baskets}

-- name: best
-- Reads lines and their items' partners; gives each basket's best new items. The squares are added
-- as whole numbers, so that no order of adding rounds two equal sums apart.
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
-- Reads lines and the lists; gives each partner of each line.
SELECT basket, line.item, related, score
FROM {lines} AS line
JOIN {lists} AS list ON list.item = line.item AND list.by_value IS NOT DISTINCT FROM line.by_value

-- name: explained
-- Reads the best new items and the offers; gives each with the item that gave it most.
SELECT best.basket, best.item, place, total::DOUBLE / 2 ** {bits} AS score, min(offer.item) AS because
FROM {best} AS best
JOIN {offers} AS offer ON offer.basket = best.basket AND related = best.item AND offer.score = most
GROUP BY best.basket, best.item, place, total

-- name: needy
-- Reads baskets and their suggestions; gives those that have too few, and how many they have.
SELECT *, coalesce(suggested, 0) AS has
FROM {baskets}
LEFT JOIN (SELECT basket, count(*) AS suggested FROM {suggestions} GROUP BY basket) USING (basket)
WHERE has < {n}

-- name: bestsellers
-- Reads baskets and the placed sellers; gives each basket enough of them to have `n` new ones.
SELECT basket, item, place
FROM (SELECT basket, by_value, unnest(range(1, least({n} + len(items), {most}) + 1)) AS place FROM {baskets}) AS wanted
JOIN (SELECT by_value AS own, item, place FROM {sellers}) USING (place)
WHERE own IS NOT DISTINCT FROM by_value

-- name: allowed_sellers
-- Reads lines with their kinds, and each kind's fillers; gives each basket those of its items.
SELECT DISTINCT basket, filler.item, place
FROM (SELECT DISTINCT basket, by_value, kind FROM {lines}) AS line
JOIN {fillers} AS filler ON filler.kind = line.kind AND filler.by_value IS NOT DISTINCT FROM line.by_value

-- name: fill
-- Reads needy baskets and the sellers offered to them; gives those that they lack and have room for.
SELECT basket, item, has + row_number() OVER (PARTITION BY basket ORDER BY offer.place ASC) AS place
FROM (
    SELECT * FROM {offered}
    ANTI JOIN {lines} USING (basket, item)
    ANTI JOIN {suggestions} USING (basket, item)
) AS offer
JOIN {needy} USING (basket)
QUALIFY has + row_number() OVER (PARTITION BY basket ORDER BY offer.place ASC) <= {n}

-- name: rows
-- Reads suggestions and their baskets; gives them as users see them, each basket's best first.
SELECT {columns}
FROM {suggestions} AS suggestion
JOIN {baskets} AS basket ON basket.basket = suggestion.basket
ORDER BY basket.tid ASC, basket.by_value ASC, suggestion.place ASC

-- name: dictionary
-- Reads items; numbers them.
SELECT row_number() OVER ()::INTEGER AS id, 0 AS segment, item FROM (SELECT DISTINCT item FROM {items})

-- name: kinds
-- Reads items and their facts; gives each its kind, which is the id of one item with the same facts,
-- and a hash of the facts that it must share with its partner, as either side.
SELECT
    items.id,
    items.item,
    min(items.id) OVER (PARTITION BY {facts}) AS kind,
    hash({lhs}) AS as_lhs,
    hash({rhs}) AS as_rhs
FROM {items} AS items {joins}

-- name: keyed
-- Reads pairs of items; gives each the ids that a constraint is tested on.
SELECT pair.*, lhs.id AS lhs_key, rhs.id AS rhs_key
FROM {pairs} AS pair
JOIN {items} AS lhs ON lhs.item = pair.item
JOIN {items} AS rhs ON rhs.item = pair.related

-- name: tried
-- Reads kinds that are short of fillers; pairs each with the sellers of some places.
SELECT short.by_value, short.kind AS lhs_key, seller.id AS rhs_key, seller.item, place
FROM {short} AS short
JOIN {kinds} AS lhs ON lhs.id = short.kind
JOIN {sellers} AS seller ON seller.as_rhs = lhs.as_lhs AND seller.by_value IS NOT DISTINCT FROM short.by_value
WHERE place > {start} AND place <= {end}

-- name: first
-- Reads the pairs that are allowed; gives the first few of each kind.
SELECT by_value, lhs_key AS kind, item, place
FROM {allowed}
QUALIFY row_number() OVER (PARTITION BY by_value, lhs_key ORDER BY place ASC) <= {most}

-- name: still_short
-- Reads kinds and their fillers; gives those that do not have enough yet.
SELECT by_value, kind FROM {short}
EXCEPT
SELECT by_value, kind FROM {found} GROUP BY by_value, kind HAVING count(*) >= {most}

-- Each item's best partners: counting all pairs, scoring them, and cutting each item's list.

-- name: extent
-- Reads baskets; gives about twice their pairs, the most items that one has, and the last id.
SELECT sum(len(items) ** 2) AS work, max(len(items)) AS longest, max(list_max(items)) AS last
FROM {baskets}

-- name: listed
-- Reads baskets; gives a part of their pairs, each as one number that holds both ids.
SELECT (first::BIGINT * {width} + second)::UBIGINT AS pair, weight
FROM (
    SELECT first, unnest(items) AS second, weight
    FROM (SELECT unnest(items) AS first, items, weight FROM {baskets})
    WHERE first % {parts} = {part}
)
WHERE second > first

-- name: count
-- Reads listed pairs; counts them. The modulo changes no value: it tells DuckDB their range.
SELECT (cell // {width})::INTEGER AS first, (cell % {width})::INTEGER AS second, n
FROM (SELECT pair % {cells}::UBIGINT AS cell, {total} AS n FROM {listed} GROUP BY cell)

-- name: narrowed
-- Reads baskets; gives them with only the items that are wanted.
SELECT segment, list_where(items, list_transform(wanted, lambda flag: flag IS TRUE)) AS items
FROM (
    SELECT segment, items, list_select({is_wanted}, items) AS wanted
    FROM (SELECT segment, items FROM {baskets} OFFSET 0)
)

-- name: items
-- Reads items and their counts; gives each its place in their order, and its part in the two
-- factors that a score is divided by.
SELECT
    id,
    segment,
    item,
    label,
    n,
    row_number() OVER (ORDER BY item ASC, id ASC)::INTEGER AS ordinal,
    n + $shrink::DOUBLE AS shrunk,
    pow(n, $damping::DOUBLE) AS damped
FROM {items}
JOIN {counts} USING (id)

-- name: both_ways
-- Reads pairs; gives each that is common enough twice, with either item as the other's partner.
SELECT first AS lhs_key, second AS rhs_key, n FROM {pairs} WHERE n >= {least}
UNION ALL
SELECT second, first, n FROM {pairs} WHERE n >= {least}

-- name: scored
-- Reads partners, the items whose lists are wanted, and all items; gives each partner's score.
SELECT
    lhs_key,
    rhs_key,
    rhs.ordinal,
    pair.n,
    (pair.n - $discount::DOUBLE) / (lhs.shrunk * rhs.damped) AS score,
    lhs.floor
FROM {partners} AS pair
JOIN {owners} AS lhs ON lhs.id = lhs_key
JOIN {items} AS rhs ON rhs.id = rhs_key
OFFSET 0

-- name: floors
-- Reads scored partners; gives the score of each item's last partner, if its list is full.
SELECT lhs_key AS id, max(score, {n})[{n}] AS floor FROM {scored} GROUP BY lhs_key

-- name: ranked
-- Reads scored partners; gives each item's best. The sum keeps DuckDB from a heap, which is slower.
SELECT lhs_key, rhs_key, n, score, rank
FROM (
    SELECT *, row_number() OVER (PARTITION BY lhs_key ORDER BY score DESC, ordinal ASC) AS rank
    FROM {scored}
)
WHERE rank + 0 * n <= {n}

-- name: answer
-- Reads ranked partners; gives them as users see them.
SELECT
    lhs.item,
    rhs.item AS related,
    rank,
    score,
    pair.n AS count,
    pair.n / lhs.n AS confidence,
    pair.n::DOUBLE * {baskets} / (lhs.n::DOUBLE * rhs.n) AS lift,
    {more}
FROM {ranked} AS pair
JOIN {items} AS lhs ON lhs.id = lhs_key
JOIN {items} AS rhs ON rhs.id = rhs_key
ORDER BY {segment} lhs.ordinal ASC, rank::INTEGER ASC

-- The sets of depths 0 and 1, counted straight from the baskets, with no candidate table.
-- Items go by their ranks: their places in the order that sets have.

-- name: ranks
-- Reads items; numbers them from 1, a segment at a time among those that cover alike.
SELECT
    row_number() OVER (ORDER BY list_position([3, 1, 2, 0], covers), segment, position)::INTEGER AS rank,
    id,
    segment,
    code,
    covers
FROM {items}

-- name: tiers
-- Reads ranks; gives the last that is a root alone, that can begin a root, and that can be in one;
-- then how many differ from their item's id.
SELECT
    count(*) FILTER (covers = 3),
    count(*) FILTER (covers IN (3, 1)),
    count(*) FILTER (covers > 0),
    count(*) FILTER (rank != id)
FROM {ranks}

-- name: tails
-- Reads ranked baskets; gives each item with its whole basket, which is quickest for short ones.
SELECT unnest(items) AS root, items AS tail, weight FROM {baskets}

-- name: sorted_tails
-- Reads ranked baskets; gives each item with the later items of its basket.
SELECT root, items[place + 1:] AS tail, weight
FROM (
    SELECT unnest(items) AS root, generate_subscripts(items, 1) AS place, items, weight
    FROM (SELECT list_sort(items, 'ASC') AS items, weight FROM {baskets} OFFSET 0)
)

-- name: count
-- Reads tails; counts each pair of a root and a later item.
-- The modulos change no value: they tell DuckDB the ranges, so that it can group in an array.
SELECT first, second, n
FROM (
    SELECT first, later % ({ranks} + 1)::{type} AS second, {total} AS n
    FROM (
        SELECT root, root % ({roots} + 1)::{type} AS first, unnest(tail) AS later, weight
        FROM {tails}
        WHERE root <= {roots}
    )
    WHERE later > root
    GROUP BY first, second
)
WHERE coalesce(n >= {least}, n != 0)

-- name: longest_ordinary
-- Reads baskets; gives a length, no less than `huge`, that only so many of them exceed.
SELECT coalesce(
    (SELECT len(items) FROM {baskets} WHERE len(items) > {huge} ORDER BY 1 DESC LIMIT 1 OFFSET {most}),
    {huge}
)

-- name: add_huge_baskets
-- Reads pairs counted in the ordinary baskets, and up to 64 huge ones; adds their counts in those.
WITH words AS (
    SELECT rank, bit_or(1::UBIGINT << seat) AS word
    FROM (
        SELECT unnest(items) AS rank, seat
        FROM (SELECT items, (row_number() OVER () - 1)::UTINYINT AS seat FROM {baskets})
    )
    GROUP BY rank
)
SELECT first, second, total AS n
FROM (
    SELECT first, second, n + coalesce(bit_count(a.word & b.word), 0) AS total
    FROM {pairs}
    LEFT JOIN words AS a ON a.rank = first
    LEFT JOIN words AS b ON b.rank = second
)
WHERE total >= {least}

-- name: ranked_baskets
-- Reads baskets; gives them as lists of the ranks of those items that have one.
SELECT if({has_all}, ranks, list_filter(ranks, lambda rank: rank IS NOT NULL)) AS items, weight
FROM (
    SELECT list_select({rank_by_id}, items) AS ranks, weight
    FROM (SELECT items, {weight}::INTEGER AS weight FROM {baskets} WHERE len(items) > 1 OFFSET 0)
)

-- name: roots
-- Reads ranked baskets; gives a row for each two-item root in each basket.
SELECT
    first,
    unnest(list_filter(items, lambda rank: rank > {first_items} AND rank <= {root_items})) AS second,
    items,
    weight
FROM (SELECT unnest(items) AS first, items, weight FROM {baskets})
WHERE first > {single_roots} AND first <= {first_items}

-- name: count_roots
SELECT first, second, {total} AS n
FROM {roots}
GROUP BY first, second
HAVING coalesce(n >= {least}, n != 0)

-- name: count_root_extensions
-- Reads the same; counts the expanded ones with each item that leaves them the root.
WITH expanded AS (
    SELECT a.rank AS first, b.rank AS second
    FROM {expanded}
    JOIN {ranks} AS a ON a.id = items[1]
    JOIN {ranks} AS b ON b.id = items[2]
)
SELECT first, second, third, {total} AS n
FROM (
    SELECT first, second, unnest(items) AS third, weight
    FROM {roots} SEMI JOIN expanded USING (first, second)
)
WHERE third > first AND (third <= {first_items} OR third > second)
GROUP BY first, second, third
HAVING coalesce(n >= {least}, n != 0)

-- name: pairs_as_sets
SELECT
    xor(a.code, b.code) AS key,
    a.segment,
    [a.id, b.id] AS items,
    {depth} AS depth,
    b.covers * {depth} AS spare,
    n
FROM {pairs}
JOIN {ranks} AS a ON a.rank = first
JOIN {ranks} AS b ON b.rank = second

-- name: triples_as_sets
SELECT
    xor(xor(a.code, b.code), c.code) AS key,
    a.segment,
    [a.id, b.id, c.id] AS items,
    1 AS depth,
    c.covers AS spare,
    n
FROM {triples}
JOIN {ranks} AS a ON a.rank = first
JOIN {ranks} AS b ON b.rank = second
JOIN {ranks} AS c ON c.rank = third

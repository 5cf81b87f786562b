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

-- name: count_in_array
-- Reads ranked baskets; counts their pairs in an array that has a row for each first item. Each
-- common item has a column of its own, and the rare items share the first columns, the buckets.
-- The modulo changes no value: it tells DuckDB the range, so that it can group in an array.
SELECT (cell // {columns})::INTEGER AS first, (cell % {columns})::INTEGER AS "column", n
FROM (
    SELECT (row_start + {column}) % {cells}::UINTEGER AS cell, {total} AS n
    FROM (
        SELECT first, row_start, unnest(items) AS second, weight
        FROM (
            SELECT first, first::UINTEGER * {columns} AS row_start, items, weight
            FROM (SELECT unnest(items) AS first, items, weight FROM {baskets})
            WHERE first <= {roots}
        )
    )
    WHERE second > first AND {is_counted}
    GROUP BY cell
)
WHERE coalesce(n >= {least}, n != 0)

-- name: rare_partners
-- Reads ranked baskets; gives each rare item of each basket, with all the basket's rare items.
SELECT unnest(rare) AS first, rare AS partners, weight
FROM (SELECT list_filter(items, lambda rank: rank <= {rare}) AS rare, weight FROM {baskets} OFFSET 0)
WHERE len(rare) > 1

-- name: in_frequent_buckets
-- Reads the same; keeps only the partners whose bucket is frequent (Park, Chen and Yu).
SELECT first, list_filter(partners, lambda rank: get_bit(mask, rank & {last_bucket})::BOOLEAN) AS partners, weight
FROM {partners}
JOIN (
    SELECT first, bitstring_agg("column", 0, {last_bucket}) AS mask
    FROM {cells}
    WHERE "column" <= {last_bucket}
    GROUP BY first
) USING (first)

-- name: count_by_hashing
-- Reads items with their partners; counts the pairs whose first item is in one part of the roots.
SELECT (pair >> 32)::INTEGER AS first, (pair & ((1::BIGINT << 32) - 1))::INTEGER AS second, n
FROM (
    SELECT first::BIGINT * (1::BIGINT << 32) + second AS pair, {total} AS n
    FROM (
        SELECT first, unnest(partners) AS second, weight
        FROM {partners}
        WHERE first <= {roots} AND first % {parts} = {part}
    )
    WHERE second > first
    GROUP BY pair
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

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

-- name: possible
-- Reads items; gives how many pairs they can make within their segments.
SELECT coalesce(sum(n * (n - 1) // 2), 0) FROM (SELECT count(*) AS n FROM {items} GROUP BY segment)

-- name: all_partners
-- Reads ranked baskets; gives each item of each basket, with the basket's items above some rank.
SELECT unnest(items) AS first, partners, weight
FROM (
    SELECT items, if({rare} = 0, items, list_filter(items, lambda rank: rank > {rare})) AS partners, weight
    FROM {baskets}
)

-- name: rare_partners
-- Reads ranked baskets; gives each rare item of each basket, with all the basket's rare items.
SELECT unnest(rare) AS first, rare AS partners, weight
FROM (SELECT list_filter(items, lambda rank: rank <= {rare}) AS rare, weight FROM {baskets})

-- name: common_items
-- Reads ranked baskets; gives them with only the items above the rank `rare`, ranked again from 1.
SELECT list_transform(list_filter(items, lambda rank: rank > {rare}), lambda rank: rank - {rare}) AS items, weight
FROM {baskets}

-- name: with_original_ranks
-- Reads the pairs of those baskets; gives them with the ranks that their items had before.
SELECT first + {rare} AS first, second + {rare} AS second, n FROM {pairs}

-- name: count_in_array
-- Reads items with their partners; counts the pairs in an array that has a row for each first item.
-- The unsigned modulos tell DuckDB the ranges, which it needs in order to group in an array.
SELECT "row"::INTEGER AS first, (second::UINTEGER % {columns})::INTEGER AS "column", {total} AS n
FROM (
    SELECT first, first::UINTEGER % {rows} AS "row", unnest(partners) AS second, weight
    FROM {partners}
    WHERE first < {rows}
)
WHERE second > first
GROUP BY "row", second::UINTEGER % {columns}
HAVING coalesce(n >= {least}, n != 0)

-- name: common_pairs
-- Reads the cells of an array whose columns are the ranks above `rare`; gives them as pairs.
SELECT first, {rare} + 1 + ("column" + {columns} - ({rare} + 1) % {columns}) % {columns} AS second, n
FROM {cells}

-- name: in_frequent_buckets
-- Reads the same; keeps only the partners whose bucket is frequent (Park, Chen and Yu).
SELECT first, list_filter(partners, lambda rank: get_bit(mask, rank::INTEGER % {buckets})::BOOLEAN) AS partners, weight
FROM {partners}
JOIN (SELECT first, bitstring_agg("column", 0, {buckets}) AS mask FROM {cells} GROUP BY first) USING (first)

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

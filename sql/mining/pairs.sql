-- Counts the shortest itemsets (depths 0 and 1) directly from the baskets, with no candidate table.
-- `mining/counting/pairs.py` describes the method, and `mining/search/space.py` defines root,
-- depth, `covers` and `spare`.
--
-- An item's rank is its position, from 1, in the order in which itemsets list their items. A ranked
-- basket is a list of ranks. An item's partners are the items of its basket that it may be paired
-- with. Ranks up to `rare` are called rare, and higher ones common. The counting statements keep
-- counts of at least `least`, or every nonzero count if `least` is NULL.

-- name: ranks
-- Reads items, and ranks them by the required groups that they cover, then by segment, and then by
-- position. `place` keeps that order if `use_ids_as_ranks` changes the ranks.
SELECT
    row_number() OVER (ORDER BY list_position([3, 1, 2, 0], covers), segment, position)::INTEGER AS rank,
    id,
    segment,
    code,
    covers,
    rank AS place
FROM {items}

-- name: limits
-- Reads ranked items. Returns the highest rank that is a root by itself, the highest that can begin
-- a root, and the highest that can be part of a root. The last column says whether the ids up to
-- `last_id` can serve as ranks: nearly all of them are ranked, and in nearly the same order.
SELECT
    count(*) FILTER (covers = 3),
    count(*) FILTER (covers IN (3, 1)),
    count(*) FILTER (covers > 0),
    bool_and(covers = 3) AND count(*) >= 0.9 * {last_id} AND corr(rank, id) > 0.9
FROM {ranks}

-- name: use_ids_as_ranks
UPDATE {ranks} SET rank = id

-- name: possible
-- Reads items. Returns the number of possible pairs, within a segment, that cover the required groups,
-- and about which share of the pairs in the baskets do.
WITH classes AS (SELECT segment, covers, count(*) AS items, sum(n)::DOUBLE AS lines FROM {items} GROUP BY ALL)
SELECT
    coalesce(sum(a.items * (b.items - (a.covers = b.covers)::INTEGER)) FILTER (a.covers | b.covers = 3), 0) // 2,
    coalesce(sum(a.lines * b.lines) FILTER (a.covers | b.covers = 3) / nullif(sum(a.lines * b.lines), 0), 0)
FROM classes AS a JOIN classes AS b USING (segment)

-- name: all_partners
-- Reads ranked baskets. Returns a row for each item of each basket, with the basket's common items
-- as its partners.
SELECT unnest(items) AS first, partners, weight
FROM (
    SELECT items, if({rare} = 0, items, list_filter(items, lambda rank: rank > {rare})) AS partners, weight
    FROM {baskets}
)

-- name: rare_partners
-- Reads ranked baskets. Returns a row for each rare item of each basket, with the basket's rare
-- items as its partners.
SELECT unnest(rare) AS first, rare AS partners, weight
FROM (SELECT list_filter(items, lambda rank: rank <= {rare}) AS rare, weight FROM {baskets})

-- name: common_items
-- Reads ranked baskets, removes the rare items, and renumbers the common ones from 1.
SELECT list_transform(list_filter(items, lambda rank: rank > {rare}), lambda rank: rank - {rare}) AS items, weight
FROM {baskets}

-- name: with_original_ranks
-- Reads pairs that were counted in `common_items`, and restores their items' original ranks.
SELECT first + {rare} AS first, second + {rare} AS second, n FROM {pairs}

-- name: count_in_array
-- Reads items with their partners, and counts the pairs in a two-dimensional array. The row is the
-- first item's rank, and the column is the second item's rank modulo the number of columns. DuckDB
-- groups in an array only if it knows the range of each key, which the unsigned modulo tells it.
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
-- Reads the cells of `count_in_array` when each common item has a column of its own, and converts
-- each column number back to that item's rank.
SELECT first, {rare} + 1 + ("column" + {columns} - ({rare} + 1) % {columns}) % {columns} AS second, n
FROM {cells}

-- name: in_frequent_buckets
-- Reads rare items with their partners, and the frequent cells of `count_in_array`. Here several
-- pairs share each cell, which is called a bucket. Removes the partners whose bucket is not
-- frequent, as in the algorithm of Park, Chen and Yu.
SELECT first, list_filter(partners, lambda rank: get_bit(mask, rank::INTEGER % {buckets})::BOOLEAN) AS partners, weight
FROM {partners}
JOIN (SELECT first, bitstring_agg("column", 0, {buckets}) AS mask FROM {cells} GROUP BY first) USING (first)

-- name: count_by_hashing
-- Reads items with their partners, and counts the pairs in a hash table. To keep that table small,
-- the first items are divided into `parts` groups, and this counts only the group `part`. `roots`
-- is the highest rank that a first item may have.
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
-- Reads baskets of two or more items, replaces each item id with its rank, and removes the items
-- that have no rank.
SELECT list_filter(list_select({rank_by_id}, items), lambda rank: rank IS NOT NULL) AS items, weight
FROM (SELECT items, {weight}::INTEGER AS weight FROM {baskets} WHERE len(items) > 1 OFFSET 0)

-- name: roots
-- Reads ranked baskets, and returns a row for each two-item root in each basket.
SELECT
    first,
    unnest(list_filter(items, lambda rank: rank > {first_items} AND rank <= {root_items})) AS second,
    items,
    weight
FROM (SELECT unnest(items) AS first, items, weight FROM {baskets})
WHERE first > {single_roots} AND first <= {first_items}

-- name: count_roots
-- Reads the rows of `roots`, and counts each two-item root.
SELECT first, second, {total} AS n
FROM {roots}
GROUP BY first, second
HAVING coalesce(n >= {least}, n != 0)

-- name: count_root_extensions
-- Reads the rows of `roots`, and counts the triples that add one item to an expanded root. The
-- third item must come after the root's item from the same required group, if there is one, because
-- otherwise the triple would have a different root.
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
-- Reads counted pairs of ranks, and returns them as itemsets with keys and item ids. Their `depth`
-- is 0 if they are two-item roots, and 1 otherwise. A pair has the segment of its first item, because
-- `since_launch` gives each item a segment of its own.
SELECT
    xor(a.code, b.code) AS key,
    if(a.place < b.place, a.segment, b.segment) AS segment,
    if(a.place < b.place, [a.id, b.id], [b.id, a.id]) AS items,
    {depth} AS depth,
    b.covers * {depth} AS spare,
    n
FROM {pairs}
JOIN {ranks} AS a ON a.rank = first
JOIN {ranks} AS b ON b.rank = second

-- name: triples_as_sets
-- Reads the triples of `count_root_extensions`, and returns them as itemsets with keys and item
-- ids.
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

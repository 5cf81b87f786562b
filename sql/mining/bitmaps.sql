-- Counting sets in bitmaps. `bitmaps.py` explains the layout. A slot that is named after words
-- repeats one expression for each word column, and one named after a prefix repeats for each of
-- the prefix's items.

-- name: locate_last
-- Reads sets; gives each with the `start` of its last item's bitmap. A set is left out if one of its
-- items has no bitmap, because its count is then 0.
SELECT sets.*, start, blocks, part
FROM {sets} AS sets
JOIN {directory} ON bitmap = {root} * (1::BIGINT << 32) + items[-1]

-- name: locate_prefix
-- Reads sets; gives each with the starts of the bitmaps of its other items.
SELECT sets.* EXCLUDE (items), {prefix_starts}
FROM {sets} AS sets {prefix_joins}

-- name: families
-- Reads parents; gives a row for each prefix that two or more of them share. It lists their rows,
-- and the starts of their last items' bitmaps.
SELECT family.*, items, len(items) AS size
FROM {parents}
JOIN (
    SELECT min(set_row) AS set_row, list(set_row) AS set_rows, list(start) AS starts, min(blocks) AS blocks, min(part) AS part
    FROM {located}
    GROUP BY prefix
    HAVING count(*) > 1
) AS family USING (set_row)

-- name: family_groups
-- Reads families; gives each part and size, with the number of blocks that its unions have.
SELECT part, size, sum(len(starts) * (len(starts) - 1) // 2 * blocks) FROM {families} GROUP BY part, size

-- name: addressed_words
-- Reads the starts of the bitmaps that a statement uses; gives their words by address.
SELECT start + block AS address, words.* EXCLUDE (bitmap, block)
FROM {words} AS words
JOIN (SELECT bitmap, start FROM {directory} WHERE start IN {starts}) USING (bitmap)

-- name: each_block
-- Reads located sets; gives a row for each block of each. DuckDB builds a join's table from the side
-- that it expects to be smaller, and it does not expect `unnest` to add rows. The second branch has
-- no rows but a huge estimate, so that these rows always stream through the joins that follow.
SELECT *, unnest(range(blocks))::INTEGER AS block FROM {sets}
UNION ALL BY NAME
(SELECT NULL AS block FROM range(1000000000000) LIMIT (SELECT 0))

-- name: count
-- Reads the blocks of sets; gives each set's count.
WITH words AS MATERIALIZED {words}
SELECT set_row, sum(weight * ({shared_bits})::INTEGER) AS n
FROM (SELECT set_row, start, block, {prefix_words} FROM {blocks} AS sets {prefix_joins}) AS a
JOIN words AS b ON address = start + block
GROUP BY set_row

-- name: count_long
-- Reads sets that have too many items for a join each; gives each set's count. A block counts only
-- if every item has words in it.
SELECT set_row, sum(weight * ({shared_bits})::INTEGER) AS n
FROM (
    SELECT set_row, weight, {shared_words}
    FROM (
        SELECT
            set_row,
            len(items[{first_place}:]) AS bitmaps,
            {root} * (1::BIGINT << 32) + unnest(items[{first_place}:]) AS bitmap
        FROM {sets}
    )
    JOIN {words} USING (bitmap)
    GROUP BY set_row, bitmaps, block, weight
    HAVING count(*) = bitmaps
)
GROUP BY set_row

-- name: count_unions
-- Reads the blocks of families; counts the union of each two siblings (Eclat). A parent's words are
-- those of its prefix and of its last item, and they are computed once for all of its unions. A
-- block in which the prefix or the parent has no bits goes no further.
WITH words AS MATERIALIZED {words},
prefix_blocks AS (
    SELECT block, blocks, starts, {each_word}, unnest(set_rows) AS parent, unnest(starts) AS start
    FROM (SELECT block, blocks, set_rows, starts, {prefix_words} FROM {blocks} AS sets {prefix_joins})
),
parent_blocks AS (
    SELECT
        * EXCLUDE (starts, start, longest),
        unnest(list_filter(if(longest >= {fewest} AND ({any_word}) != 0, starts, NULL), lambda other: other > start)) AS other
    FROM (
        SELECT parent::BIGINT << 32 AS first, if(blocks = 1, {least}, 1) AS needed, start, starts, block, longest, {shared_words}
        FROM prefix_blocks AS a
        JOIN words AS b ON address = start + block
    )
)
SELECT (key >> 32)::INTEGER AS parent, (bitmap & 4294967295)::INTEGER AS id, n
FROM (
    SELECT if(n >= needed, first + other, NULL) AS key, sum(n)::BIGINT AS n
    FROM (
        SELECT first, other, needed, weight * ({shared_bits})::INTEGER AS n
        FROM parent_blocks AS a
        JOIN words AS b ON address = other + block
    )
    GROUP BY key
    HAVING sum(n) >= {least}
)
JOIN {directory} ON start = key & 4294967295

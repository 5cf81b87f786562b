-- Counting sets in bitmaps. `bitmaps.py` explains the layout. A slot such as `shared_bits` or
-- `prefix_words` repeats one expression for each word column. `prefix_starts` and `prefix_joins`
-- repeat one for each item of the prefix, which is a set without its last item.

-- name: numbered
-- Reads a table of sets; gives those in a range of lengths, with their rowids.
SELECT rowid AS set_row, items FROM {sets} WHERE len(items) BETWEEN {shortest} AND {longest}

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

-- name: parts
-- Reads located sets; gives each part, with the number of blocks that its sets have.
SELECT part, sum(blocks) FROM {sets} GROUP BY part

-- name: families
-- Reads parents; gives a row for each prefix that two or more of them share. It lists their rows,
-- and the starts of their last items' bitmaps.
SELECT family.*, items, len(items) AS size
FROM {parents}
JOIN (
    SELECT
        min(set_row) AS set_row,
        list(set_row) AS set_rows,
        list(start) AS starts,
        max(start) AS last,
        min(blocks) AS blocks,
        min(part) AS part
    FROM {located}
    GROUP BY prefix
    HAVING count(*) > 1
) AS family USING (set_row)

-- name: family_groups
-- Reads families; gives each part and size, with the number of blocks that its unions have.
SELECT part, size, sum(len(starts) * (len(starts) - 1) // 2 * blocks) FROM {families} GROUP BY part, size

-- name: addressed_words
-- Reads located sets or families; gives the words of their bitmaps by address. It leaves out the
-- blocks whose baskets are too short to contain `fewest` items.
SELECT start + block AS address, words.* EXCLUDE (bitmap, block, longest)
FROM {words} AS words
JOIN (
    SELECT bitmap, start FROM {directory} WHERE start IN (SELECT unnest(flatten([{starts}])) FROM {sets})
) USING (bitmap)
WHERE longest >= {fewest}

-- name: each_block
-- Reads located sets; gives a row for each block of each.
SELECT *, unnest(range(blocks))::INTEGER AS block FROM {sets}
{streamed}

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
-- Reads the blocks of families; counts the union of each two parents in a family (Eclat). A parent's
-- words are those of its prefix and of its last item. They are computed once for its unions with all
-- the later parents, whose bitmaps have higher addresses. A block in which it has no bits is skipped.
--
-- Adding up a union's blocks is the slowest step. So the blocks that cannot matter share the key
-- NULL: those with no baskets, and a union's only block if it has too few.
WITH words AS MATERIALIZED {words},
parents AS (
    SELECT block, blocks, starts, last, {each_word}, unnest(set_rows) AS parent, unnest(starts) AS start
    FROM (SELECT block, blocks, set_rows, starts, last, {prefix_words} FROM {blocks} AS sets {prefix_joins})
),
shared AS (
    SELECT parent::BIGINT << 32 AS first, if(blocks = 1, {least}, 1) AS needed, start, starts, block, {shared_words}
    FROM parents AS a
    JOIN words AS b ON address = start + block
    WHERE start < last
),
unions AS (
    SELECT * EXCLUDE (starts, start), unnest(list_filter(starts, lambda other: other > start)) AS other
    FROM (SELECT * REPLACE (if(({any_word}) = 0, 2147483647, start) AS start) FROM shared)
),
counts AS (
    SELECT if(abs(bits) >= needed, first + other, NULL) AS key, sum(bits)::BIGINT AS n
    FROM (
        SELECT first, other, needed, weight * ({shared_bits})::INTEGER AS bits
        FROM unions AS a
        JOIN words AS b ON address = other + block
    )
    GROUP BY key
    HAVING n >= {least}
)
SELECT (key >> 32)::INTEGER AS parent, (bitmap & 4294967295)::INTEGER AS id, n
FROM counts
JOIN {directory} ON start = key & 4294967295

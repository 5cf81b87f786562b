-- Building the bitmaps that `bitmaps.sql` counts in. `projection.py` explains the two layouts.

-- name: all_baskets
-- Reads baskets; gives them as one database, whose root is 0.
SELECT 0 AS root, {weight} AS weight, items FROM {baskets}

-- name: sizes
-- Reads baskets and items; gives the numbers of lines and of items.
SELECT coalesce(sum(len(items)), 0), (SELECT count(*) FROM {items}) FROM {baskets}

-- name: masks
-- Reads sets; gives each first item a mask that has a bit for each of its partners. Where there are
-- more ids than bits, other items share those bits, which costs some time but changes no count.
SELECT root, bitstring_agg(partner & {last_bit}, 0, {last_bit}) AS mask
FROM (SELECT items[1] AS root, unnest(items[2:]::INTEGER[]) AS partner FROM {sets})
GROUP BY root

-- name: project
-- Reads baskets and masks; gives the baskets of each root in this `turn`, with only the root's
-- partners in them. The items that are no root's partner are first removed from each basket.
WITH masks AS NOT MATERIALIZED (SELECT * FROM {masks} WHERE root % {turns} = {turn}),
narrowed AS (
    SELECT
        items,
        weight,
        list_filter(items, lambda id: get_bit(any_mask, id::INTEGER & {last_bit})::BOOLEAN) AS partners
    FROM (SELECT items, {weight} AS weight FROM {baskets}), (SELECT bit_or(mask) AS any_mask FROM masks)
    OFFSET 0
)
SELECT root, weight, list_filter(partners, lambda id: get_bit(mask, id::INTEGER & {last_bit})::BOOLEAN) AS items
FROM (SELECT unnest(items) AS root, partners, weight FROM narrowed WHERE len(partners) >= {fewest})
JOIN masks USING (root)
OFFSET 0

-- name: has_many_repeats
-- Reads a sample of projected baskets; says whether a third of them repeat another. Among all the
-- baskets, the share of repeats is higher still.
SELECT 3 * count(DISTINCT hash(root, items)) < 2 * count(*) FROM {baskets} WHERE len(items) >= {fewest}

-- name: merged
-- Reads projected baskets; merges the equal ones of each database. All the baskets of a block must have
-- the same weight, so a merged basket is given once for each power of two in its total weight.
SELECT root, sign(total) * (1::BIGINT << power) AS weight, items
FROM (
    SELECT root, items, sum(weight)::BIGINT AS total, unnest(range(len(bin(abs(total))))) AS power
    FROM {baskets}
    WHERE len(items) >= {fewest}
    GROUP BY root, items
)
WHERE (abs(total) >> power) & 1 = 1

-- name: sort
-- Reads the baskets of some databases; gives those that are long enough, in the order of their
-- bits. Baskets of similar length share a block, so a long set has no bits in most blocks. The root
-- and the length are one number, because DuckDB sorts a short key much faster. `fewest` must be at
-- least 1, because an empty basket's number would be that of the next root.
SELECT (place >> 6)::INTEGER AS root, * EXCLUDE (place)
FROM (
    SELECT
        root::BIGINT * 64 + 64 - least(len(items), 64) AS place,
        weight, -- if is_weighted
        items
    FROM {baskets}
    WHERE len(items) >= {fewest}
    ORDER BY
        weight, -- if is_weighted
        place
)

-- name: typical_size
-- Reads the same; gives the size of the run (see `pack`) that the average basket is in.
SELECT coalesce(sum(n * n) // sum(n), 0)
FROM (
    SELECT count(*) AS n
    FROM {sorted}
    GROUP BY
        weight, -- if is_weighted
        root
)

-- name: pack
-- Reads the table of sorted baskets; gives each item's words in each block of each database.
-- A run is a database's baskets of one weight. It begins a new block, so the bit of a basket among
-- those of all blocks is its rowid plus the run's `shift`. A block's first basket is its `longest`,
-- except that `sort` does not tell lengths of 64 and more apart.
WITH runs AS MATERIALIZED (
    SELECT
        *,
        (sum(blocks) OVER (ORDER BY root, weight) - blocks)::BIGINT AS earlier_blocks,
        (sum(blocks) OVER (PARTITION BY root ORDER BY weight) - blocks)::INTEGER AS first_block
    FROM (
        SELECT root, {weight} AS weight, min(rowid) AS first_row, (count(*) - 1) // {block_bits} + 1 AS blocks
        FROM {sorted}
        GROUP BY ALL
    )
),
blocks AS (
    SELECT
        runs.root,
        runs.weight,
        earlier_blocks + i AS number,
        first_block + i::INTEGER AS block,
        if(len(items) < 64, len(items), 2147483647)::INTEGER AS longest
    FROM (SELECT *, unnest(range(blocks)) AS i FROM runs) AS runs
    JOIN {sorted} AS baskets ON baskets.rowid = first_row + i * {block_bits}
),
bits AS (
    SELECT cells + id AS cell, bitstring_agg(bit, 0, {block_bits} - 1)::BLOB AS bytes
    FROM (
        SELECT cells, bit, unnest(items) AS id
        FROM (
            SELECT
                (baskets.rowid + shift) // {block_bits} * (1::BIGINT << 32) AS cells,
                ((baskets.rowid + shift) % {block_bits})::INTEGER AS bit,
                items
            FROM {sorted} AS baskets
            JOIN (SELECT root, weight, earlier_blocks * {block_bits} - first_row AS shift FROM runs) AS runs
                ON runs.root = baskets.root
                AND runs.weight = baskets.weight -- if is_weighted
        )
    )
    WHERE id IN (SELECT unnest(items) FROM {wanted}) -- if wanted
    GROUP BY cell
    OFFSET 0
)
SELECT root * (1::BIGINT << 32) + (cell & 4294967295) AS bitmap, block, weight::BIGINT AS weight, longest, {words_of_bytes}
FROM bits
JOIN blocks ON number = cell >> 32

-- name: directory
-- Reads the words; lays the bitmaps end to end, and gives each one the address of its first block.
-- A database's bitmaps are in the order that their items have in a set.
-- Whole databases are grouped into parts that have about `part_size` addresses.
SELECT bitmap, blocks, start, min(start) OVER (PARTITION BY bitmap >> 32) // {part_size} AS part
FROM (
    SELECT *, (sum(blocks) OVER (ORDER BY bitmap >> 32, position ROWS UNBOUNDED PRECEDING) - blocks)::INTEGER AS start
    FROM (
        SELECT bitmap, max(max(block)) OVER (PARTITION BY bitmap >> 32) + 1 AS blocks
        FROM {words}
        GROUP BY bitmap
    )
    JOIN (SELECT id, position FROM {items}) ON id = bitmap & 4294967295
)

-- Counting in conditional databases: for each first item, the baskets that hold it, cut down to
-- its partners and packed as bitmaps. `mining/conditional.py` explains the layout.

-- name: partners
-- Reads sets; gives each first item's partners, and the place of each one's word in a strip.
SELECT
    root_id,
    a.rank AS root,
    partner_id,
    b.rank AS partner,
    row_number() OVER (PARTITION BY a.rank ORDER BY b.rank)::INTEGER AS place
FROM (SELECT DISTINCT items[1] AS root_id, unnest(items[2:]) AS partner_id FROM {sets})
JOIN {ranks} AS a ON a.id = root_id
JOIN {ranks} AS b ON b.id = partner_id

-- name: cut_down
-- Reads tails; gives each first item's baskets, cut down to its partners. Where there are more
-- ranks than a mask has bits, a few other items slip through, which only keeps baskets apart.
SELECT root, list_filter(tail, lambda item: get_bit(mask, {bit_of_item})::BOOLEAN) AS partners, weight
FROM {tails}
JOIN (
    SELECT root, bitstring_agg({bit_of_item}, 0, {last_bit}) AS mask
    FROM (SELECT root, partner AS item FROM {partners})
    GROUP BY root
) USING (root)
OFFSET 0

-- name: merge
-- Reads cut-down baskets; merges equal ones, and gives each a bit in a strip for every power of
-- two in its weight.
WITH merged AS (
    SELECT root, partners, {total} AS weight
    FROM {baskets}
    WHERE len(partners) >= {least}
    GROUP BY root, partners
)
SELECT root, multiplier, seat // 64 AS strip, 1::UBIGINT << (seat % 64)::UTINYINT AS bit, partners
FROM (
    SELECT *, row_number() OVER (PARTITION BY root, multiplier) - 1 AS seat
    FROM (
        SELECT root, partners, sign(weight) * (1::BIGINT << power) AS multiplier
        FROM (SELECT *, unnest(range(len(bin(abs(weight))))) AS power FROM merged)
        WHERE (abs(weight) >> power) & 1 = 1
    )
)

-- name: strips
-- Reads the bits; lays the strips end to end, giving each the address at which its words start.
SELECT * EXCLUDE (width), (sum(width) OVER (ORDER BY root, multiplier, strip) - width)::BIGINT AS start, width
FROM (SELECT DISTINCT root, multiplier, strip FROM {bits})
JOIN (SELECT root, count(*) AS width FROM {partners} GROUP BY root) USING (root)

-- name: words
-- Reads the bits and the strips; gives each word that has a bit, with its address.
-- The modulo changes no value: it tells DuckDB the range, so that it can group in an array.
SELECT (start + place) % {size} AS address, bit_or(bit) AS word
FROM (
    SELECT root, start, bit, unnest(partners) AS partner
    FROM {bits} JOIN {strips} USING (root, multiplier, strip)
)
JOIN {partners} USING (root, partner)
GROUP BY address

-- name: filled
-- Reads strips and their words; gives each strip with a list of them, by place.
SELECT root, multiplier, list(coalesce(word, 0) ORDER BY address) AS words
FROM (SELECT *, unnest(range(start + 1, start + width + 1)) AS address FROM {strips})
LEFT JOIN {words} USING (address)
GROUP BY root, multiplier, start

-- name: place
-- Reads sets; gives each one's first item and the places of its other items' words, if it has all.
SELECT set_row, root, list(place) AS places
FROM (
    SELECT set_row, size, root, place
    FROM (
        SELECT rowid AS set_row, len(items) AS size, items[1] AS root_id, unnest(items[2:]) AS partner_id
        FROM {sets}
    )
    JOIN {partners} USING (root_id, partner_id)
    OFFSET 0
)
GROUP BY set_row, size, root
HAVING count(*) = size - 1

-- name: place_parents
-- Reads parents and their places; gives those that have a use, with the place of the last item.
SELECT parents.*, placed.root, places, last.place AS last_place
FROM {parents} AS parents
JOIN {placed} AS placed ON set_row = parents.rowid
JOIN {partners} AS last ON root_id = items[1] AND partner_id = last_id

-- name: count
-- Reads placed sets; gives each one's count in each strip of its first item. The sets are joined
-- in blocks, since a join copies a strip's words for each row that it makes.
WITH blocks AS (
    SELECT root, sets[skipped + 1:skipped + {block}] AS sets
    FROM (
        SELECT root, sets, unnest(range(0, len(sets), {block})) AS skipped
        FROM (SELECT root, list(struct_pack(set_row, {places})) AS sets FROM {placed} GROUP BY root)
    )
)
SELECT set_row, multiplier * bit_count(shared) AS n
FROM (
    SELECT set_row, multiplier, {shared} AS shared
    FROM (SELECT multiplier, words, unnest(sets, recursive := true) FROM {strips} JOIN blocks USING (root))
    OFFSET 0
)
WHERE shared != 0

-- Items and itemsets with exact counts.

-- name: items
-- Reads items' classes and counts; gives their rows. `position` is the order of items in a set.
SELECT
    id,
    segment,
    md5_number(id::VARCHAR) AS code,
    covers,
    (list_position([3, 1, 2, 0], covers)::BIGINT << 40) + {place} AS position,
    coalesce(n, 0)::BIGINT AS n,
    coalesce(NOT {is_gated} AND covers < 3, false) AS expanded
FROM {classes}
{join} (SELECT id, n FROM {counts}) USING (id)

-- name: sets
-- Gives no rows. A set's `key` is the XOR of its items' codes.
SELECT
    0::UHUGEINT AS key,
    0 AS segment,
    []::INTEGER[] AS items,
    0::SMALLINT AS depth,
    0::UTINYINT AS spare,
    0::BIGINT AS n,
    'border' AS role
LIMIT 0

-- name: partition_items
-- Reads items; gives them with their counts in a partition, and excludes those whose overall count
-- is below the least count.
SELECT items.* REPLACE (counts.n AS n, false AS expanded)
FROM (SELECT * REPLACE (if(n >= {least}, covers, NULL) AS covers) FROM {items}) AS items
JOIN {counts} AS counts USING (id)

-- name: sunken
-- Gives the expanded items and sets below a floor.
-- Without gating, an item that is no root alone is not on the border, whatever its count.
SELECT code AS key, id FROM {items} WHERE expanded AND n < {floor} AND ({is_gated} OR covers = 3)
UNION ALL
SELECT key, NULL FROM {sets} WHERE role = 'expanded' AND n < {floor}

-- name: demote
-- Puts sunken items and sets on the border, and deletes the sets that are then no candidates.
UPDATE {items} SET expanded = false WHERE id IN (SELECT id FROM {sunken});

UPDATE {sets} SET role = 'border' WHERE key IN (SELECT key FROM {sunken});

DELETE FROM {sets}
WHERE role != 'side' AND key IN (
    SELECT key
    FROM (SELECT key, unnest(items) AS id FROM {sets} WHERE {among})
    JOIN {items} USING (id)
    WHERE NOT expanded OR xor(key, code) IN (SELECT key FROM {sunken})
);

-- name: add_few_baskets
-- Reads baskets that came (weight 1) or went (weight -1); adds their net count to each set.
-- An item's bitmap has a bit for each basket, and a set is in the baskets of their intersection.
WITH baskets AS MATERIALIZED (SELECT row_number() OVER () AS place, items, weight FROM {baskets}),
bitmaps AS (
    SELECT id, bitstring_agg(place, 1, {size}) AS bitmap
    FROM (SELECT place, unnest(items) AS id FROM baskets)
    GROUP BY id
),
added AS (SELECT bitstring_agg(place, 1, {size}) AS bitmap FROM baskets WHERE weight > 0),
intersections AS (
    SELECT set_row, bit_and(bitmap) AS bitmap
    FROM (SELECT rowid AS set_row, len(items) AS size, unnest(items) AS id FROM {sets} WHERE {among})
    JOIN bitmaps USING (id)
    GROUP BY set_row, size
    HAVING count(*) = size
),
changes AS (
    SELECT set_row, 2 * coalesce(bit_count(sets.bitmap & added.bitmap), 0) - bit_count(sets.bitmap) AS change
    FROM intersections AS sets, added
)
UPDATE {sets} AS stored SET n = n + change FROM changes WHERE stored.rowid = set_row AND change != 0

-- name: unknown
SELECT * FROM {sets} ANTI JOIN {known} USING (key)

-- name: ceilings
SELECT segment, max(n) AS n FROM {sets} GROUP BY segment

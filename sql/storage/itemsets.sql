-- Items and itemsets with exact counts. `among` is a condition that selects segments.

-- name: items
-- Reads items' classes and counts; gives their rows. `position` is the order of items in a set:
-- the rarest first, and items that `are_new` since the last mine before all others.
SELECT
    id,
    segment,
    md5_number(id::VARCHAR) AS code,
    covers,
    (list_position([3, 1, 2, 0], covers)::BIGINT << 40)
        + row_number() OVER (ORDER BY n, id) AS position, -- unless are_new
        - id AS position, -- if are_new
    coalesce(n, 0)::BIGINT AS n,
    coalesce(NOT {is_gated} AND covers < 3, false) AS expanded
FROM {classes}
LEFT -- if include_absent
JOIN (SELECT id, n FROM {counts}) USING (id)

-- name: sets
-- The empty table of sets. A set's `key` is the XOR of its items' codes.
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

-- name: fallen
-- Gives the expanded items and sets below a floor.
-- Without gating, an item is never on the border unless it satisfies the groups by itself.
SELECT code AS key, id
FROM {items}
WHERE expanded AND n < {floor} AND ({is_gated} OR covers = 3) AND {among}
UNION ALL
SELECT key, NULL FROM {sets} WHERE role = 'expanded' AND n < {floor} AND {among}

-- name: promotable
-- Gives the first item and the depth of each item and set on the border that reaches `tracking`.
SELECT id, 0 AS depth
FROM {items}
WHERE covers IS NOT NULL AND NOT expanded AND n >= {tracking} AND {among}
UNION ALL
SELECT items[1], depth FROM {sets} WHERE role = 'border' AND n >= {tracking} AND {among}

-- name: promote_items
UPDATE {items}
SET expanded = true
WHERE covers IS NOT NULL AND NOT expanded AND n >= {tracking} AND {among}

-- name: promote_sets
UPDATE {sets} SET role = 'expanded' WHERE role = 'border' AND n >= {tracking} AND {among}

-- name: demote
-- Puts fallen items and sets on the border, and deletes the sets that are no longer candidates.
UPDATE {items} SET expanded = false WHERE id IN (SELECT id FROM {fallen});

UPDATE {sets} SET role = 'border' WHERE key IN (SELECT key FROM {fallen});

DELETE FROM {sets}
WHERE role != 'side' AND key IN (
    SELECT key
    FROM (SELECT key, unnest(items) AS id FROM {sets} WHERE {among})
    JOIN {items} USING (id)
    WHERE NOT expanded OR xor(key, code) IN (SELECT key FROM {fallen})
);

-- name: add_few_baskets
-- Reads added (weight 1) and removed (weight -1) baskets; adds their net count to each set.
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

-- name: add_counts
-- Reads changes `n` to the counts of items or of sets; adds them to the stored counts.
UPDATE {table}
SET n = n + change
FROM (SELECT {key} AS changed, n AS change FROM {counts} WHERE n != 0)
WHERE {key} = changed

-- name: with_roles
-- Reads counted candidates; gives their rows for the table of sets.
SELECT key, segment, items, depth, spare, n, if(n >= {tracking}, 'expanded', 'border') AS role
FROM {counted}
WHERE n >= {tracking} -- unless with_border

-- name: as_sides
-- Reads counted sides of rules; gives their rows for the table of sets.
SELECT key, segment, items, n, 'side' AS role FROM {counted}

-- name: keep_sides
DELETE FROM {sets} WHERE role = 'side' AND key NOT IN (SELECT key FROM {needed}) AND {among}

-- name: unknown
-- Reads sets; gives those that are not stored.
SELECT * FROM {given} ANTI JOIN (SELECT key FROM {sets} WHERE {among}) USING (key)

-- name: changed_items
-- Reads items' classes; gives those that are new or have a count. New items have the highest ids.
SELECT *
FROM {classes}
WHERE id > (SELECT coalesce(max(id), 0) FROM {items}) OR id IN (SELECT id FROM {counts})

-- name: add_items
-- Reads rows of items; inserts the new ones, and adds the counts of the others to the stored ones.
MERGE INTO {items} AS stored
USING {changed} AS changed ON stored.id = changed.id
WHEN MATCHED THEN UPDATE SET n = stored.n + changed.n
WHEN NOT MATCHED THEN INSERT

-- name: sizes
SELECT count(*) FILTER (role != 'border'), count(*) FILTER (role = 'border') FROM {sets}

-- name: ceilings
SELECT segment, max(n) AS n FROM {sets} GROUP BY segment

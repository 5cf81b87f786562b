-- A dictionary gives each item an id. With `by` an item has one id in each segment, so that a set
-- of ids lies in one segment, and counting can ignore segments.

-- name: items_schema
-- Reads lines; gives the empty table of items, in which `item` has the lines' type.
SELECT 0 AS id, 0 AS segment, item FROM {lines} WHERE false

-- name: segments_schema
SELECT 0 AS segment, by_value FROM {rows} WHERE false

-- name: occurring
-- Reads lines; gives the number of lines of each item, or of each item in each segment.
SELECT
    by_value, -- if segments
    item,
    count(*) AS n
FROM {lines}
GROUP BY ALL

-- name: new_segments
-- Reads values of `by`; numbers those that are new.
SELECT (SELECT count(*) FROM {segments}) + row_number() OVER (ORDER BY by_value) AS segment, by_value
FROM (SELECT DISTINCT by_value FROM {rows}) AS found
WHERE NOT EXISTS (FROM {segments} AS old WHERE old.by_value IS NOT DISTINCT FROM found.by_value)

-- name: with_segments
SELECT
    found.*,
    segment -- if segments
    0 AS segment -- unless segments
FROM {rows} AS found
JOIN {segments} AS segments ON segments.by_value IS NOT DISTINCT FROM found.by_value -- if segments

-- name: new_items
-- Reads the items in some lines; gives the next ids to those that are new, the most frequent first.
WITH known AS (SELECT segment, item FROM {items} WHERE item IN (SELECT item FROM {occurring}))
SELECT
    (SELECT count(*) FROM {items}) + row_number() OVER (ORDER BY segment, n DESC, item) AS id,
    segment,
    item
FROM {occurring} ANTI JOIN known USING (segment, item)
WHERE item IS NOT NULL

-- name: for_one_query
-- Reads the items in some lines; numbers them all. An item's number of lines is an upper bound on its
-- count. Items that may be frequent come first, rarest first, so that their ids can serve as ranks.
SELECT
    row_number() OVER (ORDER BY is_rare, segment, n, item)::INTEGER AS id, segment, item, n AS lines
FROM (SELECT *, n < {threshold} AS is_rare FROM {occurring})
WHERE item IS NOT NULL

-- name: encode
-- Reads lines and their items' ids; gives each group of lines its list of distinct ids.
-- For a short list, looking each id up in it is twice as fast as list_distinct.
SELECT
    * EXCLUDE (ids),
    CASE
        WHEN len(ids) > 100 THEN list_distinct(ids)
        ELSE list_filter(ids, lambda id, place: list_position(ids, id) = place AND id IS NOT NULL)
    END AS items
FROM (
    SELECT
        {groups},
        {measures}, -- if measures
        list(id) AS ids
    FROM {lines}
    LEFT -- if every
    JOIN (
        SELECT id, item AS known_item FROM {items} -- unless segments
        SELECT id, item AS known_item, by_value AS known_by FROM {items} JOIN {segments} USING (segment) -- if segments
    ) ON item = known_item
        AND by_value IS NOT DISTINCT FROM known_by -- if segments
    WHERE hash(tid) // 1024 % {parts} = {part} -- if has_parts
    GROUP BY {groups}
)

-- name: lookup
-- Reads values by id; gives one list that is indexed by id, with NULL for the missing ids.
SELECT flatten(list(list_append(list_resize([value][:0], gap), value) ORDER BY id)) AS by_id
FROM (SELECT id, {value} AS value, id - 1 - lag(id, 1, 0) OVER (ORDER BY id) AS gap FROM {rows} WHERE {where})

-- name: decoder
-- Reads some of the items; numbers them in the order of their values, and gives one row of lists.
WITH ordered AS (SELECT *, row_number() OVER (ORDER BY {order}, id)::INTEGER AS ordinal FROM {items})
SELECT {lookup} AS ordinal_by_id, list(item ORDER BY ordinal) AS items, list(label ORDER BY ordinal) AS labels
FROM ordered

-- name: ordinals
-- Reads sets; gives each with the sorted ordinals of its items in place of their ids.
-- Taking the 16 smallest is three times as fast as sorting, but DuckDB 1.5 cannot do that in a list.
SELECT
    * EXCLUDE (items),
    list_sort(items, 'ASC') AS ordinals -- if is_duckdb_1
    if(len(items) BETWEEN 1 AND 16, list_aggregate(items, 'min', 16), list_sort(items, 'ASC')) AS ordinals -- unless is_duckdb_1
FROM (
    SELECT * REPLACE (list_select((SELECT ordinal_by_id FROM {decoder}), items) AS items)
    FROM (SELECT * FROM {sets} OFFSET 0)
)

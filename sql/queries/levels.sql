-- Baskets for rules across levels. `queries/rules/levels.py` explains them.

-- name: mapping
-- Reads the dictionary and the item info; gives each item that has a `value` on one side that
-- value's id: an odd one on the left, and an even one on the right. The id is made from that of the
-- value's first item, so it stays the same when the dictionary gains items.
SELECT
    id,
    segment,
    {is_right} AS is_right,
    value,
    (2 * min(id) OVER (PARTITION BY segment, value) - (NOT {is_right})::INTEGER)::INTEGER AS level_id
FROM (
    SELECT stored.id, stored.segment, {value}::{type} AS value
    FROM {items} AS stored
    LEFT JOIN {info} AS info ON info.incdb_item = stored.item
)
WHERE value IS NOT NULL

-- name: dictionary
-- Reads the mapping; gives each value of each side once, and also in that side's own type.
SELECT
    level_id AS id,
    segment,
    value AS item,
    is_right AS {is_right},
    CASE WHEN NOT is_right THEN value END::{lhs_type} AS lhs_item,
    CASE WHEN is_right THEN value END::{rhs_type} AS rhs_item
FROM {mapping}
WHERE id = (level_id + 1) // 2

-- name: ids
-- Gives one row with two lists, in which an item's id on each side lies at its own id.
SELECT coalesce({left}, [])::INTEGER[] AS lhs, coalesce({right}, [])::INTEGER[] AS rhs

-- name: conflicts
-- Reads the item info and the mapping; gives each left and right value that one item has together.
WITH level_values AS (SELECT * FROM {mapping} WHERE id = (level_id + 1) // 2)
SELECT l.level_id AS first, r.level_id AS second
FROM (SELECT DISTINCT {lhs}::{type} AS lhs, {rhs}::{type} AS rhs FROM {info} AS info)
JOIN level_values AS l ON l.value = lhs AND NOT l.is_right
JOIN level_values AS r ON r.value = rhs AND r.is_right AND r.segment = l.segment

-- name: baskets
-- Reads baskets; gives them with the ids of both sides in place of their items. A side that has a
-- level loses its NULLs and repeats. A line with a value is listed once for each side, and still
-- counts once in a set, which never has both of its ids.
SELECT * EXCLUDE (left_ids, right_ids) REPLACE (
    list_select((SELECT lhs FROM {ids}), [coalesce(id, 0) FOR id IN line_items])  -- if has_values
        || list_select((SELECT rhs FROM {ids}), [coalesce(id, 0) FOR id IN line_items]) AS line_items,  -- if has_values
    amounts || amounts AS amounts,  -- if has_values
    list_concat(
        list_filter(left_ids, lambda id, place: id IS NOT NULL AND list_position(left_ids, id) = place),  -- if has_lhs_level
        left_ids,  -- unless has_lhs_level
        list_filter(right_ids, lambda id, place: id IS NOT NULL AND list_position(right_ids, id) = place)  -- if has_rhs_level
        right_ids  -- unless has_rhs_level
    ) AS items
)
FROM (
    SELECT
        *,
        list_select((SELECT lhs FROM {ids}), items) AS left_ids,
        list_select((SELECT rhs FROM {ids}), items) AS right_ids
    FROM (SELECT * FROM {baskets} OFFSET 0)
    OFFSET 0
)

-- name: item_info
-- Reads the item info; gives it as the info of a side that has the items themselves.
SELECT {value}::{type} AS incdb_item, {is_right} AS {side}, {label}::VARCHAR AS incdb_label, {attributes}
FROM {info} AS info

-- name: level_info
-- Reads the item info; gives the info of a level's values. If the label belongs to the items, and
-- so differs within some value, each value is its own label.
SELECT
    {value}::{type} AS incdb_item,
    {is_right} AS {side},
    CASE
        WHEN max(count(DISTINCT {label})) OVER () = 1 THEN min({label}::VARCHAR)
        ELSE {value}::{type}::VARCHAR
    END AS incdb_label,
    {attributes}
FROM {info} AS info
WHERE {value}::{type} IS NOT NULL
GROUP BY {value}::{type}

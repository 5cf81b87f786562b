-- The baskets that hold some items.

-- name: baskets
-- Reads lines and `size` wanted items; gives the baskets that have them all, with their first time
-- and sorted items. Baskets above `max_size` are left out.
WITH holders AS (
    SELECT tid FROM {lines} SEMI JOIN {wanted} USING (item) GROUP BY tid HAVING count(DISTINCT item) = {size}
)
SELECT tid, min(ts) AS ts, list_sort(list_distinct(list(item)), 'ASC') AS items
FROM {lines}
SEMI JOIN holders USING (tid)  -- if size
WHERE tid IS NOT NULL
GROUP BY tid
HAVING count(DISTINCT item) <= {max_size}  -- if max_size

-- name: ids
-- Reads lines; gives the id of each basket, except those above `max_size`.
SELECT tid
FROM {lines}
WHERE tid IS NOT NULL
GROUP BY tid
HAVING count(DISTINCT item) <= {max_size}  -- if max_size

-- name: labels
-- Reads baskets and the item info; gives each basket its items' labels, in the items' order.
SELECT member.tid, list(info.{label}::VARCHAR ORDER BY member.item) AS labels
FROM (SELECT tid, unnest(items) AS item FROM {baskets}) AS member
LEFT JOIN {info} AS info ON info.incdb_item = member.item
GROUP BY member.tid

-- name: labelled_items
SELECT incdb_item AS item, {label} AS label FROM {info}

-- name: rows
-- Reads baskets and perhaps their labels; gives the result.
SELECT
    {tid},
    ts AS {time},  -- if has_dates
    epoch_us(ts) AS {time},  -- if has_order
    items,
    coalesce(labels, []) AS items_labels  -- if labels
FROM {baskets} AS basket
LEFT JOIN {labels} USING (tid)  -- if labels
ORDER BY basket.tid ASC

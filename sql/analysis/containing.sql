-- The baskets that hold some items.

-- name: holders
-- Reads lines and some items; gives the baskets that have them all.
SELECT tid FROM {lines} SEMI JOIN {wanted} USING (item) GROUP BY tid HAVING count(DISTINCT item) = {size}

-- name: baskets
-- Reads lines and some baskets' ids; gives those baskets, with their first time and sorted items.
-- Baskets above `max_size` are left out.
SELECT tid, min(ts) AS ts, list_sort(list_distinct(list(item)), 'ASC') AS items
FROM {lines}
SEMI JOIN {tids} USING (tid)
GROUP BY tid
HAVING coalesce(count(DISTINCT item) <= {max_size}, true)

-- name: labels
-- Reads baskets and the item info; gives each basket its items' labels, in the items' order.
SELECT * EXCLUDE (items_labels), coalesce(items_labels, []) AS items_labels
FROM {baskets}
LEFT JOIN (
    SELECT member.tid, list(info.{label}::VARCHAR ORDER BY member.item) AS items_labels
    FROM (SELECT tid, unnest(items) AS item FROM {baskets}) AS member
    LEFT JOIN {info} AS info ON info.incdb_item = member.item
    GROUP BY member.tid
) USING (tid)

-- name: rows
SELECT {columns} FROM {baskets} AS basket ORDER BY basket.tid ASC

-- Reads baskets and the item info; gives each basket its items' labels, in the items' order.
SELECT * EXCLUDE (items_labels), coalesce(items_labels, []) AS items_labels
FROM {baskets}
LEFT JOIN (
    SELECT member.tid, list(info.{label}::VARCHAR ORDER BY member.item) AS items_labels
    FROM (SELECT tid, unnest(items) AS item FROM {baskets}) AS member
    LEFT JOIN {info} AS info ON info.incdb_item = member.item
    GROUP BY member.tid
) USING (tid)

-- Prepares an answer to be loaded into memory, with its items and segments as ordinals.

-- name: partner_items
-- Reads related items and the bestsellers; returns each segment's distinct items.
SELECT by_value, item FROM {rows}
UNION
SELECT by_value, related FROM {rows}
UNION
SELECT by_value, item FROM {sellers}

-- name: suggested_items
-- Reads rules; returns each segment's distinct items.
SELECT DISTINCT by_value, item FROM (SELECT by_value, unnest(lhs || rhs) AS item FROM {rules})

-- name: ordinals
-- Reads rows; returns a column's distinct values, numbered from 0 in sort order.
SELECT {column}, row_number() OVER (ORDER BY {column} ASC)::INTEGER - 1 AS ordinal
FROM (SELECT DISTINCT {column} FROM {rows})

-- name: encoded
-- Reads rows with an item and a segment's value; gives each the ordinals of both.
SELECT found.*, segments.ordinal AS segment, items.ordinal
FROM {rows} AS found
JOIN {items} AS items ON items.item = found.item
JOIN {segments} AS segments ON segments.by_value IS NOT DISTINCT FROM found.by_value

-- name: pairs
-- Reads encoded lists; gives the partners' ordinals too.
SELECT segment, list.ordinal, items.ordinal AS partner, score
FROM {lists} AS list
JOIN {items} AS items ON items.item = related

-- name: spans
-- Reads those pairs; returns where each item's partners start and end when the pairs are sorted.
SELECT segment, ordinal, stop - size, stop
FROM (
    SELECT segment, ordinal, count(*) AS size, sum(count(*)) OVER (ORDER BY segment, ordinal)::BIGINT AS stop
    FROM {pairs}
    GROUP BY segment, ordinal
)

-- name: rule_items
-- Reads ranked rules; gives a row for each of their items.
SELECT by_value, place, true AS is_left, unnest(lhs) AS item FROM {rules}
UNION ALL
SELECT by_value, place, false, unnest(rhs) FROM {rules}

-- name: rules
-- Reads those rows with their ordinals; gives the rules again, the best first.
SELECT segment, place, list_sort(list(ordinal) FILTER (is_left)), list_sort(list(ordinal) FILTER (NOT is_left))
FROM {lines}
GROUP BY segment, place
ORDER BY place ASC

-- name: bestsellers
-- Reads ranked bestsellers with their ordinals; returns each segment's list, the best first.
SELECT segment, list(ordinal ORDER BY place ASC) FROM {sellers} GROUP BY segment

-- name: sellers
-- Reads bestsellers with their ordinals; returns them with each segment's ordinal as its value.
SELECT segment AS by_value, item, n, ordinal FROM {sellers}

-- name: kind
-- Returns one kind of item in one segment, to find fillers for.
SELECT {segment} AS by_value, {kind} AS kind

-- name: kinds
-- Reads the kinds of all items; returns those of some `items` in the same form.
SELECT {segment} AS by_value, kind FROM {kinds} WHERE item IN (SELECT item FROM {items})

-- name: fillers
-- Reads some allowed bestsellers; returns their ranks and ordinals, the best first.
SELECT place, ordinal FROM {found} JOIN {sellers} USING (by_value, item) ORDER BY place ASC, ordinal ASC

-- name: published_sellers
-- Reads each segment's list of bestsellers, as text; returns a row for each. The file has no counts,
-- so `n` only keeps their order.
SELECT {by_value} AS by_value, unnest(items)::{type} AS item, -generate_subscripts(items, 1) AS n FROM {lists}

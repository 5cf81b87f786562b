-- An answer with its items and segments as ordinals, on its way into memory.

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
-- Reads those; gives where each list starts and ends, once all lie end to end in their order.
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
-- Reads those, encoded; gives the rules again, the best first.
SELECT segment, place, list_sort(list(ordinal) FILTER (is_left)), list_sort(list(ordinal) FILTER (NOT is_left))
FROM {lines}
GROUP BY segment, place
ORDER BY place ASC

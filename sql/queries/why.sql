-- Explaining one row. `given` has the row's items, each with an id of its own and with its `part`.

-- name: part
-- Reads the items of one part of the row; adds its number and, if ids are confined to one side of a
-- rule, whether it is the right side.
SELECT
    {part} AS part,
    item,
    {part} > 0 AS {side}  -- if side
FROM {items}

-- name: given
-- Reads the items of each part, and the dictionary; numbers the items, and adds the id that each
-- has in one segment's baskets. The natural join is on the item and, if the dictionary confines
-- ids to one side of a rule, on the side.
SELECT row_number() OVER (ORDER BY part, item)::INTEGER AS id, 0 AS segment, *
FROM {parts}
NATURAL LEFT JOIN (SELECT * EXCLUDE (id, segment), id AS basket_id FROM {dictionary} WHERE segment = {segment})

-- name: parts
-- Reads `given`; returns each part's ids in the baskets, its items, and those that have no id.
SELECT
    list(coalesce(basket_id, {unsold}) ORDER BY id),
    list(item::VARCHAR ORDER BY id),
    coalesce(list(item::VARCHAR ORDER BY id) FILTER (basket_id IS NULL), [])
FROM {given}
GROUP BY part
ORDER BY part ASC

-- name: row
-- Reads `given`; returns the row in the form that a constraint tests.
SELECT
    0 AS key,
    1 AS lhs_key,
    2 AS rhs_key,
    count(*) AS s_size,
    count(*) FILTER (part < {last}) AS lhs_size,
    count(*) FILTER (part = {last}) AS rhs_size
FROM {given}

-- name: sides
-- Reads `given`; returns the sets behind the keys of `row`.
SELECT 0 AS key, list(id) AS items FROM {given}
UNION ALL
SELECT if(part < {last}, 1, 2), list(id) FROM {given} GROUP BY 1

-- name: has_part
-- Reads `given`; is the condition that a list has the items of one part.
list_sort({column}::VARCHAR[]) = (SELECT list_sort(list(item::VARCHAR)) FROM {given} WHERE part = {part})

-- name: sets
-- Returns some lists of ids as the sets that a tally is added up for, with the keys 1, 2 and so on.
SELECT generate_subscripts(lists, 1)::UHUGEINT AS key, {segment} AS segment, unnest(lists) AS items
FROM (SELECT {lists}::INTEGER[][] AS lists)

-- name: narrowed
-- Reads baskets; returns them with only some items.
SELECT * REPLACE (list_filter(items, lambda id: list_contains({ids}, id)) AS items) FROM {baskets}

-- name: first_days
-- Reads one shard's baskets; returns the first day of each of some items.
SELECT id, min(start::DATE) AS day
FROM (SELECT unnest(items) AS id, start FROM {baskets})
WHERE list_contains({ids}, id)
GROUP BY id

-- name: launch
-- Reads `first_days` of all shards; returns the latest launch, unless one of the items has none.
SELECT max(day) FROM (SELECT min(day) AS day FROM {shards} GROUP BY id) HAVING count(*) = {items}

-- name: has_row
-- Reads itemsets or rules as keys, and the items' codes; returns 1 if the row is among them.
SELECT 1
FROM {rows}
WHERE key = (SELECT bit_xor(code) FROM {items} WHERE list_contains({ids}, id))
    AND lhs_key = (SELECT bit_xor(code) FROM {items} WHERE list_contains({lhs_ids}, id))  -- if lhs_ids

-- name: one_rule
-- Returns a rule's counts as the row that the formulas of the measures read.
SELECT {count} AS n, {lhs_count} AS lhs_n, {rhs_count} AS rhs_n, {expected} AS expected

-- name: partners
-- Reads the baskets that contain an item; returns its pairs with their counts.
SELECT least(id, {item}) AS first, greatest(id, {item}) AS second, n FROM {counts} WHERE id != {item}

-- name: share_attribute
-- Reads `given` for a pair, and the item info; returns whether both have one value of an attribute.
SELECT count(info.{attribute}) = 2 AND count(DISTINCT info.{attribute}) = 1
FROM {given} AS given
JOIN {info} AS info ON info.incdb_item = given.item

-- name: count_above
-- Reads rows; counts those whose value is better than `$own`, allowing for rounding. Every defined
-- value is better than a NULL.
SELECT count(*)
FROM {rows}
WHERE {column} IS NOT NULL
    AND coalesce({column} > $own::DOUBLE + abs($own::DOUBLE) * 1e-12, true)  -- unless is_p_value
    AND coalesce({column} < $own::DOUBLE - abs($own::DOUBLE) * 1e-12, true)  -- if is_p_value

-- name: most_frequent_row
-- Reads itemsets or rules; gives the count, the threshold and some measures of the most frequent.
SELECT n, {threshold}, {measures} FROM {rows} ORDER BY ALL DESC LIMIT 1

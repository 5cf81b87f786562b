-- The item info, whose key is `incdb_item`, and the levels that are mined in place of the items.

-- name: distinct_rows
-- Reads the rows of the item info; gives each one that has a key once.
SELECT DISTINCT * FROM {rows} WHERE incdb_item IS NOT NULL

-- name: repeated_item
-- Reads the item info; gives the first item that has two rows, if any has.
SELECT incdb_item FROM {info} GROUP BY ALL HAVING count(*) > 1 ORDER BY ALL LIMIT 1

-- name: plain_spaces
-- Reads the item info; gives each row whose key has no-break spaces again with plain ones, which is
-- how a text file's items are read. A row that already has the plain key takes precedence.
SELECT DISTINCT ON (regexp_replace(info.incdb_item, {odd}, ' ', 'g'))
    info.* REPLACE (regexp_replace(info.incdb_item, {odd}, ' ', 'g') AS incdb_item)
FROM {info} AS info
ANTI JOIN {info} AS plain ON plain.incdb_item = regexp_replace(info.incdb_item, {odd}, ' ', 'g')
WHERE regexp_matches(info.incdb_item, {odd})
ORDER BY info.incdb_item

-- name: levels
-- Reads the item info; gives each item that has a level, with that level.
SELECT incdb_item AS item, {level} AS level FROM {info} AS info WHERE {level} IS NOT NULL

-- name: levels_digest
-- Reads the levels; gives a number that changes when any item's level does.
SELECT bit_xor(md5_number([item::VARCHAR, level::VARCHAR]::VARCHAR)) FROM {levels}

-- name: level_info
-- Reads the item info; gives a row for each level, with the attributes that its items share and
-- the names of those in which they differ.
SELECT
    {level}::{type} AS incdb_item,
    {shared},
    {{'level': {level_columns}, 'attributes': list_sort(list_distinct([{differing}]))}} AS incdb_differing
FROM {info} AS info
WHERE {level} IS NOT NULL
GROUP BY {level}

-- name: differing_attributes
-- Reads the result of level_info and some levels. Of the levels whose items differ in one of the
-- attributes `$used`, gives the number, the first, the level's columns and those attributes.
SELECT
    count(*),
    min(incdb_item),
    any_value(incdb_differing.level),
    list_sort(list_intersect(flatten(list(incdb_differing.attributes)), $used))
FROM {info}
WHERE incdb_item IN (SELECT item FROM {items}) AND list_has_any(incdb_differing.attributes, $used)

-- name: replace_items
-- Reads lines and levels; gives the lines with each item's level in its place.
SELECT lines.* REPLACE ({level} AS item) FROM {lines} AS lines LEFT JOIN {levels} USING (item)

-- name: items
-- Reads lines; gives their items, each with its number of lines.
SELECT item, count(*) AS n FROM {lines} GROUP BY item

-- name: without_level
-- Reads items and levels; gives the number of items that have no level, and the first of them.
SELECT count(item), min(item) FROM {items} AS items ANTI JOIN {levels} USING (item)

-- name: stamp
-- Reads item info; gives its columns' names and types, its size, and the sum of its rows' hashes.
SELECT md5(concat_ws(' ', any_value(typeof(line)), count(*), sum(md5_number_lower(line::VARCHAR))))
FROM (SELECT struct_pack(*COLUMNS(*)) AS line FROM {info})

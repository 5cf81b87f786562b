-- From CSV, JSON lines and SPMF files to rows of text. Each scan reads the files at `paths`, and
-- gives each row the number of its file, from the list `numbers`.

-- name: csv_cells
-- Reads CSV files with nothing left to guess. DuckDB pads short rows only if one thread reads a file.
SELECT *, {numbers}[file_index::BIGINT + 1] AS incdb_file_number
FROM read_csv(
    {paths}, columns = {{{columns}}}, delim = {delimiter}, quote = {quote}, escape = {quote},
    comment = '', new_line = '\n', header = false, skip = {skip}, auto_detect = false,
    hive_partitioning = false, null_padding = true, parallel = false
)
WHERE column0 IS DISTINCT FROM {end_marker}

-- name: csv_rows
-- Reads csv_cells; gives the cells tidied and named, without blank rows and repeats of the header.
-- The cells are tidied as a list, because an expression for each of 2,000 columns takes gigabytes.
-- The `unnest` keeps DuckDB from tidying them again in the filter. OFFSET 0 would read with one thread.
WITH tidied AS (
    SELECT unnest([[{tidy} FOR cell IN [{cells}]]]) AS incdb_cells, incdb_file_number FROM {rows}
)
SELECT {columns}, incdb_file_number
FROM tidied
WHERE list_count(incdb_cells) > 0
    AND list_where(incdb_cells, [cell != '' FOR cell IN {header}])
        IS DISTINCT FROM [{tidy} FOR cell IN {header} IF cell != '']

-- name: lines
-- Reads text files; gives each line whole.
SELECT
    replace(line, chr(9), ' ') AS line,  -- if tabs_are_spaces
    line,  -- unless tabs_are_spaces
    {numbers}[file_index::BIGINT + 1] AS incdb_file_number
FROM read_csv(
    {paths}, columns = {{'line': 'VARCHAR'}}, delim = chr(31), quote = '', escape = '', comment = '',
    new_line = '\n', header = false, auto_detect = false, hive_partitioning = false
)

-- name: line_widths
-- Reads lines; gives for each file the most cells that a line can have, and whether any is quoted.
SELECT incdb_file_number, max(len(string_split(line, {delimiter}))), bool_or(contains(line, {quote}))
FROM {lines}
WHERE line IS NOT NULL
GROUP BY incdb_file_number

-- name: basket_lines
-- Reads rows with one basket each, as `cells` or as whole lines; gives the list of items, and any
-- columns that the user named.
-- It skips blank rows, and repeats of the header, which exports have if they were concatenated.
WITH lines AS (
    SELECT
        incdb_file_number,
        [{cells}] AS cells  -- if cells
        string_split(line, {delimiter}) AS cells  -- unless cells
    FROM {rows}
), baskets AS (
    SELECT incdb_file_number, {columns}
    FROM lines
    WHERE {tidy_cells} != {header}  -- if header
)
SELECT *
FROM baskets
WHERE len(incdb_cells) > 0
    OR coalesce({named}) IS NOT NULL  -- if named

-- name: spmf
-- Reads the lines of one SPMF file; gives each basket's items, by their @ITEM names if they have any.
-- Utilities follow a colon and a time follows a bar. Lines that start with @, # or % are not baskets.
WITH baskets AS (
    SELECT row_number() OVER () AS basket, incdb_file_number, regexp_extract(line, '^[^:|]*') AS numbers
    FROM {lines}
    WHERE regexp_matches(line, '^\s*[^@#%\s]')
), items AS (
    SELECT basket, incdb_file_number, unnest(regexp_extract_all(numbers, '\S+')) AS number FROM baskets
), names AS (
    SELECT split_part(line, '=', 2) AS number, trim(regexp_extract(line, '=.*?=(.*)', 1)) AS name
    FROM {lines}
    WHERE starts_with(line, '@ITEM=')
)
SELECT incdb_file_number, list(coalesce(name, number) ORDER BY number) AS incdb_cells, incdb_cells AS item
FROM items LEFT JOIN names USING (number)
GROUP BY basket, incdb_file_number

-- name: json_records
-- Reads JSON files; gives each record as `original`, and as `exact` with quotes around each number
-- that is too long for a DOUBLE, to which DuckDB would round it. Other numbers are left alone, so
-- that a number reads the same whatever else is in its record.
SELECT
    {numbers}[file_index::BIGINT + 1] AS incdb_file_number,
    json AS original,
    CASE
        WHEN regexp_matches(json, '\d[\d.]{{16}}')
        THEN regexp_replace(json, '"((?:[^"\\]|\\.)*)"|(-?\d[\d.]{{16}}[-+\d.eE]*)', '"\1\2"', 'g')::JSON
        ELSE json
    END AS exact
FROM read_json_objects({paths}, format = {format}, hive_partitioning = false)

-- name: json_texts
-- Reads JSON records; gives some columns of those that are not empty. The values at plain keys are
-- extracted as one list, `texts`, because an expression for each of thousands takes minutes to plan.
SELECT incdb_file_number, {columns}
FROM (
    SELECT *, [{text} FOR leaf IN json_extract(exact, {pointers})] AS texts
    FROM {rows}
    WHERE exact != '{{}}'
)

-- name: json_baskets
-- Reads JSON records that are all arrays; gives each one's items.
SELECT incdb_file_number, {items} AS incdb_cells FROM {rows}

-- name: json_amounts
-- An expression: a list of JSON values as numbers, with NULL for a marker such as NA.
[if(list_contains({markers}, upper(x)), NULL, x) FOR x IN [{text} FOR leaf IN {leaves}]]::DOUBLE[]

-- name: json_keys
-- Reads rows with a list of JSON objects; gives each key with the files that have it.
SELECT key, list(DISTINCT incdb_file_number)
FROM (
    SELECT incdb_file_number, unnest(json_keys(object)) AS key
    FROM (SELECT incdb_file_number, unnest({objects}) AS object FROM {rows})
)
GROUP BY key
ORDER BY key

-- name: json_types
-- Reads JSON records; gives the types that one value has in them.
SELECT list(DISTINCT json_type({value})) FROM {rows}

-- name: json_shapes
-- Reads JSON records; gives the structure of one value in each file, and under NULL in all of them.
SELECT incdb_file_number, json_group_structure({value})
FROM {rows}
GROUP BY ROLLUP (incdb_file_number)

-- name: json_example
-- Reads JSON records; gives the first file in which a list of `values` has one of a certain type,
-- and that value.
SELECT incdb_file_number, [x FOR x IN {values} IF json_type(x) = {type}][1]::VARCHAR AS example
FROM {rows}
WHERE example IS NOT NULL
ORDER BY ALL
LIMIT 1

-- name: json_other_than_object
-- Reads JSON records; gives the first file that has one which is no object, and that record.
SELECT incdb_file_number, original::VARCHAR FROM {rows} WHERE json_type(exact) != 'OBJECT' ORDER BY ALL LIMIT 1

-- name: united
-- Reads the batches of rows from all the files. It replaces each row's file number by the path, and
-- fills the columns that Hive-style folders supply. The last batch is empty, and has those columns.
SELECT * EXCLUDE (incdb_file_number) REPLACE ({filled})
FROM ({batches})

-- name: delete_footers
-- Deletes footers. A footer lacks a required column, and its tid either contains the word "total",
-- or is plain text in a file where the tids of complete rows have digits. If the file has no
-- complete row to compare with, a row of the second kind must also be at least half blank.
WITH worded AS (
    SELECT incdb_file AS file, {tid}::VARCHAR AS words, {is_filled} AS is_filled, [{blanks}] AS blanks
    FROM {rows}
    WHERE NOT regexp_full_match({tid}::VARCHAR, '\S*\d\S*')
), footers AS (
    SELECT file, words
    FROM worded
    WHERE NOT is_filled
        AND (
            regexp_matches(words, '(?i)\b(sub)?totals?\b')
            OR file NOT IN (SELECT file FROM worded WHERE is_filled)
            AND (
                list_avg(blanks::INTEGER[]) >= 0.5
                OR file IN (SELECT incdb_file FROM {rows} WHERE {is_filled})
            )
        )
)
DELETE FROM {rows}
WHERE NOT ({is_filled}) AND [incdb_file, {tid}::VARCHAR] IN (SELECT [file, words] FROM footers)
RETURNING {tid}::VARCHAR

-- name: lookalikes
-- Reads a column of items; counts the groups of items that differ only in case, letter width or a
-- final period, and gives the first group.
SELECT count(*), min(spellings)
FROM (
    SELECT list(item ORDER BY item) AS spellings
    FROM (SELECT DISTINCT {column} AS item FROM {rows})  -- unless is_list
    FROM (SELECT DISTINCT unnest({column}) AS item FROM {rows})  -- if is_list
    GROUP BY rtrim(lower(translate(item, {full_width}, {ascii})), '.')
    HAVING count(*) > 1
)

-- name: rounded_ids
-- Reads rows with a list of ids; gives each file and place in the list that has one like 2.02E+17.
SELECT file, place, min(id)
FROM (
    SELECT incdb_file AS file, unnest([{cells}]) AS id, generate_subscripts([{cells}], 1) AS place
    FROM {rows}
    WHERE contains(concat({cells}), 'E+')
)
WHERE regexp_full_match(id, '\d([.,]\d+)?E\+[1-9]\d')
GROUP BY ALL
ORDER BY ALL

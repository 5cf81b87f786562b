-- Summaries of a sample of rows, from which the shape checks judge a source. Each is by file. Where
-- the rows are judged together, the file is NULL.

-- name: lines
-- Reads rows; gives each one's file, basket and list of text cells.
SELECT
    {file} AS file,
    {tid} AS tid,  -- if tid
    row_number() OVER () AS tid,  -- unless tid
    {cells} AS cells
FROM {rows}

-- name: first_lines
-- Reads lines; gives the cells of the first ones in the file $path that are not empty.
SELECT cells
FROM {lines}
WHERE len(cells) > 0 AND file IS NOT DISTINCT FROM $path
LIMIT {most}

-- name: distinct_cells
-- Reads rows; gives the distinct texts in their cells.
SELECT DISTINCT cell FROM (SELECT unnest({cells}) AS cell FROM {rows}) WHERE cell != ''

-- name: first_rows
-- Reads rows in their order; gives each file's first ones, as lists of cells.
SELECT file, min_by(cells, line, {most})
FROM (SELECT {file} AS file, [{cells}] AS cells, row_number() OVER () AS line FROM {rows})
GROUP BY file
ORDER BY file

-- name: cells
-- Reads lines, and gives for each file: its distinct cells; its distinct lines that start like a
-- list, with commas between their cells; whether nearly every basket has just one cell; and whether
-- all lines have equally many cells.
-- Unless `keeps_all`, it leaves out the files whose cells are plainly the names of items. Cells
-- are listed only for the files that remain, since lists for all would take more memory than the files.
WITH lines AS MATERIALIZED (  -- if keeps_all
WITH lines AS NOT MATERIALIZED (  -- unless keeps_all
    SELECT file, tid, len(cells) AS width, [cell FOR cell IN cells IF trim(cell) != ''] AS filled
    FROM {lines}
    WHERE len(filled) > 0
), shapes AS (
    SELECT
        file,
        list(DISTINCT array_to_string(filled, ',')) FILTER (filled[1][1] IN ('[', '(', '{{', 'f')) AS lists,
        coalesce(sum(len(filled)) FILTER (tid IS NOT NULL) <= 1.1 * count(DISTINCT tid), false) AS are_alone,
        min(width) = max(width) AS has_equal_widths
    FROM lines
    GROUP BY file
), contents AS (
    SELECT
        file,
        avg(regexp_matches(cell, {unusual})::INTEGER) >= 0.25 OR bool_or(starts_with(cell, 'c(')) AS are_unusual,
        bool_or(list_contains({paddings}, cell)) AS has_padding
    FROM (SELECT DISTINCT file, unnest(filled) AS cell FROM lines)
    GROUP BY file
), files AS (
    SELECT shapes.*
    FROM shapes
    JOIN contents ON shapes.file IS NOT DISTINCT FROM contents.file  -- unless keeps_all
    WHERE are_alone OR are_unusual OR lists IS NOT NULL OR (has_padding AND has_equal_widths)  -- unless keeps_all
), texts AS (
    SELECT file, list(DISTINCT cell) AS texts
    FROM (SELECT file, unnest(filled) AS cell FROM lines)
    WHERE file IN (SELECT file FROM files)  -- unless keeps_all
    GROUP BY file
)
SELECT files.file, list_sort(texts)[:{most}], coalesce(list_sort(lists)[:{most}], []), are_alone, has_equal_widths
FROM files JOIN texts ON files.file IS NOT DISTINCT FROM texts.file
ORDER BY files.file

-- name: fillings
-- Reads rows in their order, with a list of flags that tell which columns they fill. Gives a
-- `_Filling` for each file and place in that list.
WITH lines AS (
    SELECT {file} AS file, {tid} AS basket, row_number() OVER () AS line, [{flags}] AS flags FROM {rows}
), baskets AS (
    SELECT file, place, count(*) AS lines, count_if(is_filled) AS filled, arg_min(is_filled, line) AS is_first
    FROM (
        SELECT file, basket, line, unnest(flags) AS is_filled, generate_subscripts(flags, 1) AS place
        FROM lines
        WHERE basket IS NOT NULL
    )
    GROUP BY file, place, basket
    HAVING lines > 1
)
SELECT
    file, place, count(*), count_if(filled = 1), count_if(is_first), max(filled) <= 1,
    bool_or(filled BETWEEN 1 AND lines - 1)
FROM baskets
GROUP BY file, place
ORDER BY file, place

-- name: tid_on_first_line
-- Reads rows in their order; gives the files in which the first line has a tid, no tid is on two
-- lines, and many lines have none.
SELECT file
FROM (SELECT {file} AS file, {tid} AS tid, row_number() OVER () AS line FROM {rows})
GROUP BY file
HAVING arg_min(tid IS NOT NULL, line)
    AND count(tid) = count(DISTINCT tid)
    AND count(tid) > 1
    AND count(*) - count(tid) >= greatest(2, count(*) / 4)
ORDER BY file

-- name: measurements
-- Reads rows as lists of cells; gives the places in the list that hold over 20 different numbers,
-- or a different one in each of more than 5 rows.
SELECT place
FROM (SELECT unnest(cells) AS cell, generate_subscripts(cells, 1) AS place FROM (SELECT [{cells}] AS cells FROM {rows}))
GROUP BY place
HAVING count(DISTINCT TRY_CAST(replace(cell, ',', '.') AS DOUBLE)) > least(20, greatest(count(*) - 1, 5))
ORDER BY place

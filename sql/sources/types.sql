-- The questions that type inference asks about a column of a text file.

-- name: values
-- Reads rows, and the witnesses $cells from other $files; gives each value that is not missing,
-- with the last file that has it. That file is the least likely to be deleted soon.
SELECT cell AS {column}, max(file) AS incdb_file
FROM (
    SELECT {column} AS cell, incdb_file AS file FROM {rows}
    UNION ALL
    SELECT unnest($cells::VARCHAR[]), unnest($files::VARCHAR[])
)
GROUP BY cell
HAVING NOT list_contains({markers}, upper(cell))

-- name: witness
-- Reads values; of those that meet a condition, gives the one with the largest measure.
SELECT value, {measure} AS measure, cell, file
FROM {values}
WHERE {condition}
ORDER BY measure DESC, file DESC, value
LIMIT 1

-- name: misfits
-- Reads values; counts those that a reading cannot convert, and gives the first of them.
SELECT count(*), min(value)
FROM {values}
WHERE {result} IS NULL

-- name: loses_digits
-- An expression: whether a DOUBLE would lose significant digits of a number. Programs print a DOUBLE
-- with up to 17 digits, and those numbers are read back unchanged.
CASE WHEN length(value) > 15 THEN list_transform(
    [trim(regexp_replace({digits}, '[eE].*|\D', '', 'g'), '0')],
    lambda significant: CASE
        WHEN length(significant) <= 15 THEN false
        WHEN length(significant) > 17 THEN true
        ELSE NOT starts_with(
            replace(printf('%.' || (length(significant) - 1) || 'e', abs(TRY_CAST({digits} AS DOUBLE))), '.', ''),
            significant
        )
    END
)[1] END

-- name: looks_typed
-- Reads values; tells whether most look like amounts or dates. With `codes`, 007 is not a number.
SELECT
    avg(regexp_full_match(
        value, '(\p{{Sc}}|[A-Z]{{3}} )?[-+−(\p{{Sc}} ]*\pN[-\pN\pZ.,:/T]*[-)%\p{{Sc}}]?( \pL{{1,3}})?|\d+\W\pL{{3,9}}\W\d+.*'
    )::INTEGER) >= 0.5
    AND NOT ({codes} AND bool_or(regexp_full_match(value, '0\d+')))
FROM {values}

-- The log of the rows that entered and left a view's answer.

-- name: in_order
-- Reads an answer; gives its rows in their order, perhaps after sorting by some keys `first`.
SELECT
    * -- unless columns
    {columns} -- if columns
FROM {answer}
ORDER BY
    {first}, -- if first
    rowid ASC

-- name: in_segments
-- A condition on an answer's row: that it is of one of these values of `by`.
EXISTS (FROM {values} WHERE {same_segment})

-- name: compare
-- Reads two answers, of which the old one's rows must meet `is_replaced`. Gives the rows that only one
-- has, with the run that found this and when. Joining on lists is slow, so it is done only once.
WITH unmatched AS MATERIALIZED (
    SELECT incdb_old, incdb_new
    FROM (SELECT rowid AS incdb_old, {identity} FROM {old} WHERE {is_replaced}) AS old
    FULL JOIN (SELECT rowid AS incdb_new, {identity} FROM {new}) AS new ON {same_row}
    WHERE incdb_old IS NULL OR incdb_new IS NULL
)
SELECT {run}::BIGINT AS run, {at}::BIGINT AS found, *
FROM (
    SELECT 'added' AS change, * FROM {new} WHERE rowid IN (SELECT incdb_new FROM unmatched)
    UNION ALL
    SELECT 'removed', * FROM {old} WHERE rowid IN (SELECT incdb_old FROM unmatched)
)

-- name: empty_log
SELECT 0::BIGINT AS run, 0::BIGINT AS found, 'added' AS change, * FROM {answer} WHERE false

-- name: widened_log
-- Reads the log, and changes whose types are wider; gives both in the wider types.
FROM {log} UNION ALL BY NAME FROM {changes}

-- name: all_added
SELECT 'added' AS change, * FROM {answer}

-- name: net
-- Reads the log of changes; gives the rows whose presence differs from that at a given time.
-- A row's changes alternate, so an odd number of them is a net change. Added rows are as of now.
WITH net AS (
    SELECT * EXCLUDE (run, found)
    FROM {log}
    WHERE found > {since}
    WINDOW same_row AS (PARTITION BY {identity})
    QUALIFY count(*) OVER same_row % 2 = 1 AND run = max(run) OVER same_row
)
SELECT 'added' AS change, * FROM {answer} AS new SEMI JOIN net AS old ON {same_row}
UNION ALL
SELECT * FROM net WHERE change = 'removed'

-- name: of_run
-- Reads the log; returns the changes that one run found.
SELECT * EXCLUDE (run, found) FROM {log} WHERE run = {run}

-- name: ordered
-- Reads changes; returns them in the order that users see.
SELECT * FROM {changes} ORDER BY change, count DESC, {identity}

-- name: newest_beyond_age
-- Reads the log; returns the time of the newest change that is older than `$keep`.
SELECT max(found) FROM {log} WHERE found < epoch_us(make_timestamp({now}::BIGINT) - $keep::INTERVAL)

-- name: newest_beyond_runs
-- Reads the log; returns the time of the newest run before the last `keep` runs that are in it.
SELECT max(found) FROM {log} GROUP BY run ORDER BY run DESC LIMIT 1 OFFSET {keep}

-- name: differences
-- Reads two answers; returns how many rows the stored one lacks, and how many it has too many.
SELECT
    (SELECT count(*) FROM (FROM {fresh} EXCEPT ALL FROM {stored})),
    (SELECT count(*) FROM (FROM {stored} EXCEPT ALL FROM {fresh}))

-- name: have_same_types
SELECT (SELECT list((column_name, column_type)) FROM (DESCRIBE {old}))
    = (SELECT list((column_name, column_type)) FROM (DESCRIBE {new}))

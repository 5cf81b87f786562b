-- The log of the rows that entered and left a view's answer.

-- name: compare
-- Reads two answers; gives the rows that only one has, with the run that found this and when.
SELECT {run}::BIGINT AS run, {at}::BIGINT AS found, *
FROM (
    SELECT 'added' AS change, * FROM {new} AS new ANTI JOIN {old} AS old ON {same_row}
    UNION ALL
    SELECT 'removed', * FROM {old} AS old ANTI JOIN {new} AS new ON {same_row}
)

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

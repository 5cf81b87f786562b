-- Reads two answers; gives the rows that only one has, with the run that found this and when.
SELECT {run}::BIGINT AS run, {at}::BIGINT AS found, *
FROM (
    SELECT 'added' AS change, * FROM {new} AS new ANTI JOIN {old} AS old ON {same_row}
    UNION ALL
    SELECT 'removed', * FROM {old} AS old ANTI JOIN {new} AS new ON {same_row}
)

-- The log of refreshes.

-- name: insert
-- Reads a view's log of changes; stores a run with the numbers of rows that it added and removed.
INSERT INTO {runs}
SELECT
    $view,
    $number,
    $started,
    $strategy,
    $baskets_added,
    $baskets_removed,
    $history_passes,
    $seconds,
    $reason,
    $error,
    count(*) FILTER (change = 'added'),
    count(*) FILTER (change = 'removed')
FROM {changes}
WHERE run = $number
RETURNING rows_added, rows_removed

-- name: first_changes
-- Reads a new view's answer; gives each of its rows as added by the first run.
SELECT 1 AS run, 'added' AS change FROM {answer}

-- name: of_view
SELECT * EXCLUDE (view, number) FROM {runs} WHERE view = {view} ORDER BY number

-- name: timing
SELECT epoch_us(started), strategy, seconds FROM {runs} WHERE view = {view} AND number = {number}

-- name: transfer
UPDATE {runs} SET view = {new} WHERE view = {old}

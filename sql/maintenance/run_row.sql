-- Gives a run's row in the log.
SELECT
    $view AS view,
    $number AS number,
    $started AS started,
    $strategy AS strategy,
    $baskets_added AS baskets_added,
    $baskets_removed AS baskets_removed,
    $history_passes AS history_passes,
    $seconds AS seconds,
    $reason AS reason,
    $error AS error

-- From format 2 to format 3.

-- name: runs
-- Reads the run log, and the logs of changes of all views; adds the numbers of rows that each run
-- added and removed. They are NULL for a run whose changes the view did not keep.
WITH counts AS (
    SELECT
        view,
        run AS number,
        count(*) FILTER (change = 'added') AS added,
        count(*) FILTER (change = 'removed') AS removed
    FROM {changes}
    GROUP BY view, run
),
known AS (
    SELECT
        id AS view,
        greatest((record ->> 'created')::BIGINT, (record ->> 'changes_from')::BIGINT) AS kept_after
    FROM {views}
)
SELECT
    runs.*,
    coalesce(added, if(error IS NOT NULL OR epoch_us(started) > kept_after, 0, NULL)) AS rows_added,
    coalesce(removed, 0 * rows_added) AS rows_removed
FROM {runs} AS runs
LEFT JOIN counts USING (view, number)
LEFT JOIN known USING (view)

-- name: errors
-- Reads the run log; gives the error of each failed run.
SELECT view, number, error FROM {runs} WHERE error IS NOT NULL

-- name: set_errors
-- Reads the run log; replaces each error with the one listed for its key, 'view:number'.
SELECT * REPLACE (
    ({errors}::VARCHAR[])[list_position({keys}::VARCHAR[], view || ':' || number)] AS error
)
FROM {runs}

-- name: has_quantities
-- Reads a store's dictionary; tells whether many items have a quantity, as in "2× tea" or "tea (2)".
SELECT avg(regexp_matches(item::VARCHAR, '^\d+(\.\d+)? *[× xX*]|[×xX*:=(] *\d+\)?$')::INTEGER) >= 0.25
FROM {items}

-- name: no_expected
SELECT 0::UHUGEINT AS lhs_key, 0::UHUGEINT AS rhs_key, 0 AS lhs_size, 0 AS rhs_size, 0::DECIMAL(38, 22) AS total
LIMIT 0

-- name: no_totals
SELECT 0::UHUGEINT AS key, 0 AS segment, []::INTEGER[] AS items, 0 AS number, 0 AS customers, 0 AS value LIMIT 0

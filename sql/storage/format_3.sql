-- From format 2 to format 3.

-- name: runs
-- Reads the run log; adds the numbers of rows that each run added and removed, which are unknown.
SELECT *, NULL::BIGINT AS rows_added, NULL::BIGINT AS rows_removed FROM {runs}

-- Reads lines and pieces; gives the pieces that only one of them has. A stored one has its row id.
WITH stored AS (
    SELECT rowid AS piece, tid, ts, file, print FROM {pieces} WHERE removed IS NULL AND {among}
),
found AS (SELECT tid, ts, file, {tallies} FROM {lines} GROUP BY tid, ts, file)
SELECT
    piece,
    coalesce(stored.tid, found.tid) AS tid,
    coalesce(stored.ts, found.ts) AS ts,
    coalesce(stored.file, found.file) AS file,
    coalesce(stored.print, found.print) AS print,
    false AS is_move
FROM stored
FULL JOIN found
    ON stored.print = found.print
    AND stored.file = found.file
    AND stored.tid IS NOT DISTINCT FROM found.tid
WHERE stored.print IS NULL OR found.print IS NULL

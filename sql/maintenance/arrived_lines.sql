-- Reads lines; gives those of the pieces that the copy lacks.
SELECT *
FROM {lines} AS lines
SEMI JOIN (SELECT * FROM {differences} WHERE piece IS NULL) AS arrived
    ON lines.tid IS NOT DISTINCT FROM arrived.tid
    AND lines.ts IS NOT DISTINCT FROM arrived.ts
    AND lines.file = arrived.file

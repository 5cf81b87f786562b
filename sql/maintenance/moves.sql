-- Reads differences; gives the pieces that only moved to another file, as when files are compacted.
SELECT max(piece) AS piece, tid, print, max(file) FILTER (piece IS NULL) AS file
FROM {differences}
GROUP BY tid, print
HAVING count(*) = 2 AND count(piece) = 1

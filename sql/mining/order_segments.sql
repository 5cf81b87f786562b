-- Reads the segments' answers; gives them as one, a segment at a time.
SELECT * EXCLUDE (incdb_place) FROM {rows} ORDER BY {by} ASC NULLS LAST, incdb_place

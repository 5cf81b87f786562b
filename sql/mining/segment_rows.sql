-- Reads one segment's answer; gives its rows with the segment and their places.
SELECT *, {value} AS {by}, rowid AS incdb_place FROM {rows}

-- Reads a table; gives its rows in the order in which they were written.
SELECT * FROM {rows} ORDER BY rowid

-- Reads a source; gives its first rows.
SELECT * FROM {rows} LIMIT {size}

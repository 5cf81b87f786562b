-- Reads a column of text; gives its distinct values, less the marks for a missing one.
SELECT DISTINCT {column} AS value FROM {rows} WHERE NOT list_contains({missing}, upper({column}))

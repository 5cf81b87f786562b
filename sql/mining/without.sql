-- Reads two tables; gives the rows of the first that are like none of the second.
SELECT * FROM {rows} ANTI JOIN {others} USING ({alike})

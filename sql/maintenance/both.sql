-- Reads two relations; gives the rows of both, in the columns and types that hold them all.
SELECT * FROM {first} UNION ALL BY NAME SELECT * FROM {second}

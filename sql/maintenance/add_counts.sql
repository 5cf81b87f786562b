-- Adds the counts in a change to the tracked ones.
UPDATE {sets} AS sets
SET n = sets.n + counted.n
FROM {counted} AS counted
WHERE sets.key = counted.key AND counted.n != 0

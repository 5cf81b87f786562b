-- Reads counted sets; gives how many are frequent, and how many more reach the mark.
SELECT count(*) FILTER (n >= {threshold}), count(*) FILTER (n < {threshold})
FROM {sets}
WHERE n >= {mark}

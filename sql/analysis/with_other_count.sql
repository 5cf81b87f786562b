-- Reads one period's sets, and counts in the other period; gives the sets with both counts.
SELECT key, own.items, coalesce({n_before}, 0) AS n_before, coalesce({n_after}, 0) AS n_after
FROM {sets} AS own
LEFT JOIN {others} AS other USING (key)

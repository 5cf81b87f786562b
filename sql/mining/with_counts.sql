-- Reads sets and their counts in strips; gives the sets that reach a count, each with its own.
SELECT sets.*, coalesce(total, 0) AS n
FROM {sets} AS sets
LEFT JOIN (SELECT set_row, sum(n)::BIGINT AS total FROM {counts} GROUP BY set_row)
    ON set_row = sets.rowid
WHERE coalesce(coalesce(total, 0) >= {least}, true)

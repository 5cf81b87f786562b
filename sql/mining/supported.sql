-- Reads sets; gives those whose subsets in the space, one item smaller, are all expanded.
-- A set that joins two parents is not checked against them again.
WITH unsupported AS (
    SELECT set_row
    FROM (
        SELECT set_row, xor(key, code) AS subset
        FROM (
            SELECT rowid AS set_row, key, spare, unnest(items[:if(depth > 1, -3, -2)]) AS id
            FROM {sets}
        )
        JOIN {items} USING (id)
        WHERE covers & spare = covers
    )
    ANTI JOIN {expanded} AS expanded ON expanded.key = subset
)
SELECT * FROM {sets} AS sets ANTI JOIN unsupported ON set_row = sets.rowid

-- Reads splits; gives each with one more item, later than the last moved, on the growing side.
SELECT key, items, n, xor(side, code) AS side, next AS moved
FROM (
    SELECT *, unnest(items[moved + 1:]) AS id, unnest(range(moved + 1, len(items) + 1)) AS next
    FROM {splits}
    WHERE len(items) > {size}
)
JOIN {movable} USING (id)

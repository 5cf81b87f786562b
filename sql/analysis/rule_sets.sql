-- Reads keyed rules and their dictionary; gives the item ids behind each key.
SELECT key, list(id) AS items
FROM (
    SELECT key, unnest(lhs || rhs) AS item FROM {rules}
    UNION ALL
    SELECT lhs_key, unnest(lhs) FROM {rules}
    UNION ALL
    SELECT rhs_key, unnest(rhs) FROM {rules}
)
JOIN {dictionary} USING (item)
GROUP BY key

-- Reads some of a family's items and sets; gives both as sets.
SELECT code AS key, [id] AS items, n FROM {items}
UNION ALL
SELECT key, items, n FROM {sets}

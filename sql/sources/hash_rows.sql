-- Reads rows that are baskets; gives each a hash of its content.
SELECT *, hash(list_transform(item, lambda value: hash(hash(value))), ts) AS content FROM {rows}

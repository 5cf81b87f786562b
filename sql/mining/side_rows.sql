-- Reads spelled sets; gives each with its items as users see them, and its place in their order.
SELECT
    key,
    place,
    list_select((SELECT item_by_letter FROM {alphabet}), letters) AS items,
    {more}
FROM (SELECT key, letters, row_number() OVER (ORDER BY letters ASC) AS place FROM {sets} OFFSET 0)

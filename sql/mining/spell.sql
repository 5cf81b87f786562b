-- Reads sets; gives each with its items as sorted letters in place of ids.
SELECT
    * EXCLUDE (items),
    list_sort(list_select((SELECT letter_by_id FROM {alphabet}), items), 'ASC') AS letters
FROM (SELECT * FROM {sets} OFFSET 0)

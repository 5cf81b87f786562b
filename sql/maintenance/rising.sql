-- Reads a family; gives the first item and the depth of all on the border that reaches the mark.
SELECT id, 0 AS depth FROM {items} WHERE covers IS NOT NULL AND NOT expanded AND n >= {mark}
UNION ALL
SELECT items[1], depth FROM {sets} WHERE role = 'border' AND n >= {mark}

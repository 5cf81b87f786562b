-- Expands the items that reach the mark.
UPDATE {items} SET expanded = true WHERE covers IS NOT NULL AND NOT expanded AND n >= {mark}

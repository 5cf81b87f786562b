-- Expands all on the border that reaches the mark.
UPDATE {items} SET expanded = true WHERE covers IS NOT NULL AND NOT expanded AND n >= {mark};

UPDATE {sets} SET role = 'expanded' WHERE role = 'border' AND n >= {mark};

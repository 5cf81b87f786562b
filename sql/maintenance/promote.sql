-- Expands the sets on the border that reach the mark.
UPDATE {sets} SET role = 'expanded' WHERE role = 'border' AND n >= {mark}

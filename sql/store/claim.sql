-- Writes the one row that every writer writes, so that a second writer conflicts at once.
UPDATE {format} SET writes = writes + 1

-- Marks the pieces that the source has lost.
UPDATE {pieces} SET removed = {version} WHERE rowid IN (SELECT piece FROM {differences})

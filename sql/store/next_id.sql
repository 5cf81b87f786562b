-- Takes the next id.
UPDATE {format} SET last_id = last_id + 1 RETURNING last_id

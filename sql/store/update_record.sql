-- Replaces a view's or a copy's record.
UPDATE {register} SET record = $record WHERE id = $id

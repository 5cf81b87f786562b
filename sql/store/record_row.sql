-- Gives a new view's or copy's row.
SELECT $id AS id, $record AS record

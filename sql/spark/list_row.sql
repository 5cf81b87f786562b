-- Gives a sharded table's row in the list.
SELECT $name AS name, $record AS record

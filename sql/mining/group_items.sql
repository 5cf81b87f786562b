-- Reads items and facts; gives the items in a required group.
SELECT item, lines FROM {items} WHERE id IN (SELECT id FROM {facts} WHERE {group})

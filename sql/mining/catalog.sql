-- Reads the dictionary and the item info; gives each item its attributes, NULL where unknown.
SELECT dictionary.id, dictionary.item, {attributes}
FROM {dictionary} AS dictionary
LEFT JOIN {info} AS info ON info.incdb_item = dictionary.item

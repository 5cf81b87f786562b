-- Reads the dictionary and the item info; gives one row: the items' labels, listed by letter.
SELECT list(info.{label}::VARCHAR ORDER BY dictionary.item) AS label_by_letter
FROM {dictionary} AS dictionary
LEFT JOIN {info} AS info ON info.incdb_item = dictionary.item

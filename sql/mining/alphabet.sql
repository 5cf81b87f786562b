-- Reads the dictionary; gives one row of look-up lists: from id to letter, and from letter to item.
SELECT list(letter ORDER BY id) AS letter_by_id, list(item ORDER BY letter) AS item_by_letter
FROM (SELECT id, item, row_number() OVER (ORDER BY item)::INTEGER AS letter FROM {dictionary})

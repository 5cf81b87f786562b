-- Reads spelled sets; gives them with their counts, the most frequent first.
SELECT list_select((SELECT item_by_letter FROM {alphabet}), letters) AS itemset, n AS count
FROM {sets}
ORDER BY n DESC, len(letters), letters

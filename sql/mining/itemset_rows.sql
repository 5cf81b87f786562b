-- Reads spelled sets; gives them as users see them, the most frequent first.
SELECT
    list_select((SELECT item_by_letter FROM {alphabet}), letters) AS itemset,
    n AS count,
    n / {baskets} AS support,
    {more}
FROM {sets}
ORDER BY n DESC, len(letters) ASC, letters ASC

-- Reads classified, spelled sets; gives them as users see them.
SELECT
    list_select((SELECT item_by_letter FROM {alphabet}), letters) AS itemset,
    trend,
    period::INTEGER AS start,
    n::BIGINT AS count,
    n / baskets AS support,
    {since} AS since
FROM {sets}
ORDER BY list_position(['steady', 'emerging', 'faded'], trend), n DESC, len(letters), letters

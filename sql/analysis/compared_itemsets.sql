-- Reads itemsets counted in two periods; gives them as users see them, the surest change first.
SELECT
    list_select((SELECT item_by_letter FROM {alphabet}), lhs_letters) AS itemset,
    found_in,
    n_before AS count_before,
    n_after AS count_after,
    n_before / {before} AS support_before,
    n_after / {after} AS support_after,
    p AS p_value,
    {more}
FROM (SELECT * FROM {rows} OFFSET 0)
ORDER BY p ASC, n_before + n_after DESC, len(lhs_letters) ASC, lhs_letters ASC

-- Reads rules counted in two periods; gives them as users see them, the surest change first.
SELECT
    list_select((SELECT item_by_letter FROM {alphabet}), lhs_letters) AS lhs,
    list_select((SELECT item_by_letter FROM {alphabet}), rhs_letters) AS rhs,
    found_in,
    n_before AS count_before,
    n_after AS count_after,
    n_before / {before} AS support_before,
    n_after / {after} AS support_after,
    n_before / nullif(lhs_before, 0) AS confidence_before,
    n_after / nullif(lhs_after, 0) AS confidence_after,
    a * {before} / nullif(lhs_before::DOUBLE * rhs_before, 0) AS lift_before,
    c * {after} / nullif(lhs_after::DOUBLE * rhs_after, 0) AS lift_after,
    p AS p_value,
    {more}
FROM (SELECT * FROM {rows} OFFSET 0)
ORDER BY p ASC, n_before + n_after DESC, lhs_letters ASC, rhs_letters ASC

-- One question's rows in two periods.

-- name: cells
-- Reads two answers and their sets; gives each row of either its counts, and a 2×2 table of the
-- baskets that have it (a, c) and that could have but do not (b, d), before and after.
SELECT
    CASE WHEN was IS NULL THEN 'after' WHEN is_now IS NULL THEN 'before' ELSE 'both' END AS found_in,
    l.ordinals AS lhs_ordinals,
    r.ordinals AS rhs_ordinals,
    s.n_before,
    s.n_after,
    l.n_before AS lhs_before,
    l.n_after AS lhs_after,
    r.n_before AS rhs_before,
    r.n_after AS rhs_after,
    s.n_before::DOUBLE AS a,
    {trials_before} - a AS b,
    s.n_after::DOUBLE AS c,
    {trials_after} - c AS d
FROM (
    SELECT *
    FROM (SELECT *, true AS was FROM {before})
    FULL JOIN (SELECT *, true AS is_now FROM {after}) USING (key, lhs_key, rhs_key)
) AS either
JOIN {sets} AS s ON s.key = either.key
JOIN {sets} AS l ON l.key = lhs_key
JOIN {sets} AS r ON r.key = rhs_key

-- name: itemsets
-- Reads itemsets counted in two periods; gives them as users see them, the surest change first.
SELECT
    {sides},
    found_in,
    n_before AS count_before,
    n_after AS count_after,
    n_before / {before} AS support_before,
    n_after / {after} AS support_after,
    p AS p_value,
    {more}
FROM (SELECT * FROM {rows} OFFSET 0)
ORDER BY p ASC, if(p < 1e-290, log_p, 0) ASC, n_before + n_after DESC, len(lhs_ordinals) ASC, lhs_ordinals ASC

-- name: rules
-- Reads rules counted in two periods; gives them as users see them, the surest change first.
SELECT
    {sides},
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
ORDER BY p ASC, if(p < 1e-290, log_p, 0) ASC, n_before + n_after DESC, lhs_ordinals ASC, rhs_ordinals ASC

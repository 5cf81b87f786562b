-- Reads two answers and their sets; gives each row of either its counts, and a 2×2 table of the
-- baskets that have it (a, c) and that could have but do not (b, d), before and after.
SELECT
    CASE WHEN was IS NULL THEN 'after' WHEN is_now IS NULL THEN 'before' ELSE 'both' END AS found_in,
    l.letters AS lhs_letters,
    r.letters AS rhs_letters,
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

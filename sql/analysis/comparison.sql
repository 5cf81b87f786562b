-- One question's rows in two periods.

-- name: with_sold
-- Reads sets and each period's item counts; gives the sets, and whether all their items were sold.
SELECT *
FROM {sets}
JOIN (
    SELECT key, bool_and(earlier.id IS NOT NULL) AS sold_before, bool_and(later.id IS NOT NULL) AS sold_after
    FROM (SELECT key, unnest(items) AS item FROM {sets})
    LEFT JOIN {before} AS earlier ON earlier.id = item
    LEFT JOIN {after} AS later ON later.id = item
    GROUP BY key
) USING (key)

-- name: cells
-- Reads two answers and their sets; gives each row of either its counts, and a 2×2 table of the
-- baskets that have it (a, c) and that could have but do not (b, d), before and after.
SELECT
    CASE WHEN was IS NULL THEN 'after' WHEN is_now IS NULL THEN 'before' ELSE 'both' END AS found_in,
    CASE WHEN NOT s.sold_before THEN 'only after' WHEN NOT s.sold_after THEN 'only before' ELSE 'both' END AS on_sale,
    s.segment,
    lhs_key,
    rhs_key,
    l.ordinals AS lhs_ordinals,
    r.ordinals AS rhs_ordinals,
    s.n_before,
    s.n_after,
    l.n_before AS lhs_before,
    l.n_after AS lhs_after,
    r.n_before AS rhs_before,
    r.n_after AS rhs_after,
    coalesce(earlier.n, 0) AS baskets_before,
    coalesce(later.n, 0) AS baskets_after,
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
LEFT JOIN {sizes_before} AS earlier ON earlier.segment = s.segment
LEFT JOIN {sizes_after} AS later ON later.segment = s.segment

-- name: corrected
-- Reads tested rows; gives each its Benjamini–Hochberg `q`, and its `excess`: the later count less
-- what the earlier rate would have given.
SELECT
    *,
    min(p * tested / place) OVER (ORDER BY place DESC) AS q,
    (c * b - a * d) / nullif(a + b, 0) AS excess
FROM (SELECT *, count(*) OVER () AS tested, row_number() OVER (ORDER BY p ASC) AS place FROM {rows})

-- name: rows
-- Reads corrected rows; gives them as users see them, the surest change first.
SELECT
    {sides},
    found_in,
    n_before AS count_before,
    n_after AS count_after,
    n_before / nullif(baskets_before, 0) AS support_before,
    n_after / nullif(baskets_after, 0) AS support_after,
    {of_rules}
    p AS p_value,
    q AS q_value,
    excess,
    on_sale AS {on_sale},
    {more}
FROM (SELECT * FROM {rows} OFFSET 0) AS compared
WHERE q <= {fdr}
ORDER BY {first} p ASC, if(p < 1e-290, log_p, 0) ASC, n_before + n_after DESC, {ties}

-- name: whole_periods
-- Reads the first and last times of lines; gives the starts of the earlier periods and of the last
-- whole one, that one's end, and how many periods with lines come before it. A line that is not yet
-- due, as one dated years ahead, moves nothing.
WITH ended AS (
    SELECT
        min(first) AS first,
        date_trunc({unit}, date_trunc('day', coalesce(max(due), max(last))) + INTERVAL 1 DAY) AS ends,
        ('1 ' || {unit})::INTERVAL AS length
    FROM {times}
)
SELECT
    epoch_us(ends - length * (1 + least(earlier, {against}))),
    epoch_us(ends - length),
    epoch_us(ends),
    earlier
FROM (SELECT *, date_sub({unit}, date_trunc({unit}, first), ends) - 1 AS earlier FROM ended)

-- name: in_words
-- Reads a period's start and end; gives its dates as people write them.
SELECT
    CASE
        WHEN starts != starts::DATE OR ends != ends::DATE THEN format('from {{}} until {{}}', starts::VARCHAR, ends::VARCHAR)
        WHEN starts::DATE = ends::DATE - 1 THEN starts::DATE::VARCHAR
        ELSE format('{{}} to {{}}', starts::DATE::VARCHAR, (ends::DATE - 1)::VARCHAR)
    END
FROM (SELECT {start} AS starts, {end} AS ends)

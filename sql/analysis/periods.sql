-- The periods of `compare` and `digest`.

-- name: extremes
-- Reads lines; returns their first time, their last, and the last that is not in the future.
SELECT min(ts) AS first, max(ts) AS last, max(ts) FILTER (ts <= {latest_due}) AS due FROM {rows} WHERE isfinite(ts)

-- name: whole_periods
-- Reads the extremes of all shards. Returns the start of the earlier periods, the start and end of
-- the last whole period, the number of periods with lines before it, and both starts as dates.
-- Lines that are dated in the future count only if all lines are.
WITH ended AS (
    SELECT
        min(first) AS first,
        date_trunc({unit}, date_trunc('day', coalesce(max(due), max(last))) + INTERVAL 1 DAY) AS ends,
        ('1 ' || {unit})::INTERVAL AS length
    FROM {extremes}
),
started AS (
    SELECT
        ends,
        greatest(date_sub({unit}, date_trunc({unit}, first), ends) - 1, 0) AS earlier,
        ends - length * (1 + least(earlier, {against})) AS before_starts,
        ends - length AS after_starts
    FROM ended
)
SELECT
    epoch_us(before_starts),
    epoch_us(after_starts),
    epoch_us(ends),
    earlier,
    before_starts::DATE::VARCHAR,
    after_starts::DATE::VARCHAR
FROM started

-- name: rows
-- Reads lines; returns those in a period.
SELECT * FROM {rows} WHERE ts >= {start} AND ts < {end}

-- name: in_words
-- Reads a period's start and end; returns it as text. Whole days are given as the first and the last.
SELECT
    CASE
        WHEN starts != starts::DATE OR ends != ends::DATE THEN format('from {{}} until {{}}', starts::VARCHAR, ends::VARCHAR)
        WHEN starts::DATE = ends::DATE - 1 THEN starts::DATE::VARCHAR
        ELSE format('{{}} to {{}}', starts::DATE::VARCHAR, (ends::DATE - 1)::VARCHAR)
    END
FROM (SELECT {start} AS starts, {end} AS ends)

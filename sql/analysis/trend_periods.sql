-- The periods of `trends` after period 0. Each row has the time at which its period `begins`.

-- name: later
-- Reads all rows; returns those after period 0.
SELECT *, {since} AS begins FROM {rows} WHERE {is_later}

-- name: earlier
-- Reads all rows; returns those of period 0.
SELECT * FROM {rows} WHERE NOT ({is_later})

-- name: first_time
-- Reads one shard's rows of period 0; returns their first time.
SELECT min(ts) AS ts FROM {rows}

-- name: start
-- Reads the first time in each shard; returns the start of period 0 as a number.
SELECT epoch_us(min(ts)) FROM {shards}

-- name: in_units
-- Reads rows that all begin at `since`, which may be NULL; returns them with the start of their
-- day, week, month, quarter or year, but none earlier than `since`.
SELECT * REPLACE (greatest(date_trunc({unit}, ts), begins) AS begins) FROM {rows} WHERE isfinite(ts)

-- name: times
-- Reads rows; returns the first and last time in each period.
SELECT begins, min(ts) AS first, max(ts) AS last FROM {rows} GROUP BY begins

-- name: periods
-- Reads those times from all shards. Returns each period's start as a number and as text, and its
-- last time if that is not near the period's end. Near means on its last day or, if the period is
-- a day and times are not dates, in its last hour.
SELECT
    epoch_us(coalesce(begins, first)),
    coalesce(begins, first)::VARCHAR,
    CASE
        WHEN {unit} = 'day' AND last != date_trunc('day', last) AND hour(last) < 23
            THEN strftime(last, '%Y-%m-%d at %H:%M')
        WHEN {unit} != 'day' AND date_trunc({unit}::VARCHAR, last + INTERVAL 1 DAY) <= last
            THEN last::DATE::VARCHAR
    END
FROM (SELECT begins, min(first) AS first, max(last) AS last FROM {times} GROUP BY begins)
ORDER BY begins

-- name: rows
-- Reads later rows; returns those of one or two periods, which are given by their starts.
SELECT * FROM {rows} WHERE epoch_us(begins) IN ({one}, {other})

-- NFUP's classes of itemsets, from their counts in periods. A stretch runs from a period to the last.

-- name: classes
-- Reads each period's frequent sets, and the last period's counted in the others; gives the classes.
-- A segment numbers its own periods, as `start`.
WITH periods AS (
    SELECT
        *,
        count(*) FILTER (period > 0) OVER (PARTITION BY segment ORDER BY period ASC) AS start,
        period > 0 AND period = max(period) OVER (PARTITION BY segment) AS is_last,
        lead(begins) OVER (PARTITION BY segment ORDER BY period ASC) AS ends
    FROM {periods}
),
frequent AS (SELECT * FROM {frequent} JOIN periods USING (segment, period)),
final AS (SELECT key, segment, items FROM frequent WHERE is_last),
stretches AS (
    SELECT
        key,
        segment,
        items,
        start,
        begins,
        sum(coalesce(n, 0)) OVER back AS total,
        sum(baskets) OVER back AS total_baskets
    FROM final
    JOIN (SELECT * FROM periods WHERE period > 0) USING (segment)
    LEFT JOIN (SELECT key, period, n FROM {counts}) USING (key, period)
    WINDOW back AS (PARTITION BY key ORDER BY period DESC)
),
longest AS (
    SELECT *
    FROM stretches
    QUALIFY start = coalesce(max(start) FILTER (total < {threshold}) OVER (PARTITION BY key), 0) + 1
),
zero AS (SELECT key, n, baskets, begins FROM frequent WHERE period = 0)
SELECT
    segment,
    items,
    if(zero.key IS NULL, 'emerging', 'steady') AS trend,
    if(zero.key IS NULL, start, 0) AS period,
    total + coalesce(zero.n, 0) AS n,
    total_baskets + coalesce(zero.baskets, 0) AS baskets,
    if(zero.key IS NULL, longest.begins, zero.begins) AS begins,
    NULL AS ends
FROM longest
LEFT JOIN zero ON zero.key = longest.key AND start = 1
UNION ALL
SELECT segment, items, 'faded', start, n, baskets, begins, ends
FROM frequent ANTI JOIN final USING (key)
QUALIFY period = max(period) OVER (PARTITION BY key)

-- name: periods
-- Reads the times of fragments that know their period; gives the periods in order. One with no
-- set beginning begins with its first line. The last of its three numbers says whether the data
-- reaches a period's end: its last day or, if it is a day and times are not dates, its last hour.
SELECT
    epoch_us(begins),
    epoch_us(coalesce(begins, min(first))),
    CASE
        WHEN {period} != 'day' THEN date_trunc({period}, max(last) + INTERVAL 1 DAY) > max(last)
        ELSE max(last) = date_trunc('day', max(last)) OR hour(max(last)) = 23
    END
FROM {times}
GROUP BY begins
ORDER BY begins

-- name: rows
-- Reads classified sets with ordinals; gives them as users see them.
SELECT
    {items} AS itemset,
    trend,
    period::INTEGER AS start,
    n::BIGINT AS count,
    n / baskets AS support,
    {since} AS since,
    {until} AS "until",
    {more}
FROM {sets}
ORDER BY {segment} list_position(['steady', 'emerging', 'faded'], trend), n DESC, len(ordinals), ordinals

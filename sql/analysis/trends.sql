-- NFUP's classes of itemsets, from their counts in periods 0 to n. Times are in microseconds.

-- name: sets_table
SELECT 0::UHUGEINT AS key, 0 AS segment, []::INTEGER[] AS items LIMIT 0

-- name: periods_table
SELECT 0 AS part, 0 AS segment, 0::BIGINT AS baskets, 0::BIGINT AS begins LIMIT 0

-- name: stored_sets
-- Reads the sets that a view kept from before its last addition; returns those frequent in period 0.
SELECT *, 0 AS segment FROM {sets} WHERE n >= {least}

-- name: new_sets
-- Reads a period's frequent sets; returns those that no earlier period had.
SELECT key, segment, items FROM {frequent} ANTI JOIN {sets} USING (key)

-- name: period
-- Reads a period's number of baskets in each segment; returns its rows for the table of periods.
SELECT {number} AS part, segment, n AS baskets, {begins} AS begins FROM {sizes}

-- name: totals
-- Reads the periods; returns the number of baskets in all, and in the smallest segment.
SELECT sum(n), min(n) FROM (SELECT sum(baskets) AS n FROM {periods} GROUP BY segment)

-- name: classes
-- Reads the sets, the periods and each set's counts in them. Returns each set's class, and the 2×2
-- table of its last period (c, d) against all earlier ones (a, b).
WITH own_periods AS (
    -- A segment numbers its own periods. It has a period 0 even if that holds none of its baskets.
    SELECT
        *,
        row_number() OVER in_order - 1 AS period,
        lead(begins) OVER in_order AS ends,
        part > 0 AND lead(part) OVER in_order IS NULL AS is_last
    FROM (
        FROM {periods}
        UNION ALL
        SELECT 0, segment, 0, NULL FROM {periods} GROUP BY segment HAVING min(part) > 0
    )
    WINDOW in_order AS (PARTITION BY segment ORDER BY part ASC)
),
grid AS MATERIALIZED (
    -- A row for each set and period. The pooled figures run from that period to the last.
    SELECT
        key,
        period,
        begins,
        ends,
        is_last,
        baskets,
        coalesce(n, 0) AS n,
        coalesce(n, 0) >= {threshold} AS is_frequent,
        sum(coalesce(n, 0)) OVER to_last AS pooled_n,
        sum(baskets) OVER to_last AS pooled_baskets
    FROM {sets}
    JOIN own_periods USING (segment)
    LEFT JOIN {counts} USING (key, part)
    WINDOW to_last AS (PARTITION BY key ORDER BY period DESC)
),
histories AS (
    SELECT
        key,
        list(n / nullif(baskets, 0) ORDER BY period ASC) AS supports,
        bool_or(is_frequent AND is_last) AS is_frequent_now,
        bool_or(is_frequent AND period = 0) AS was_frequent_at_first,
        max(period) FILTER (is_frequent) AS last_frequent,
        coalesce(max(period) FILTER (NOT is_frequent) + 1, 0) AS run_start,
        coalesce(max(period) FILTER (period > 0 AND pooled_n < {pooled_threshold}), 0) + 1 AS pooled_start,
        sum(if(is_last, 0, n))::DOUBLE AS a,
        sum(if(is_last, 0, baskets - n))::DOUBLE AS b,
        sum(if(is_last, n, 0))::DOUBLE AS c,
        sum(if(is_last, baskets - n, 0))::DOUBLE AS d
    FROM grid
    GROUP BY key
),
classified AS (
    SELECT
        *,
        CASE
            WHEN NOT is_frequent_now THEN 'faded'
            WHEN pooled_start = 1 AND was_frequent_at_first THEN 'steady'
            ELSE 'emerging'
        END AS trend,
        CASE trend WHEN 'faded' THEN last_frequent WHEN 'steady' THEN 0 ELSE pooled_start END AS start
    FROM histories
)
SELECT
    segment,
    items,
    trend,
    start,
    if(is_frequent_now, first.pooled_n, first.n) AS n,
    if(is_frequent_now, first.pooled_baskets, first.baskets) AS baskets,
    first.begins,
    if(is_frequent_now, NULL, first.ends) AS ends,
    supports,
    if(is_frequent_now, run.begins, NULL) AS run_begins,
    a,
    b,
    c,
    d
FROM classified
JOIN {sets} AS sets ON sets.key = classified.key
JOIN grid AS first ON first.key = classified.key AND first.period = start
LEFT JOIN grid AS run ON run.key = classified.key AND run.period = run_start

-- name: rows
-- Reads tested sets with their ordinals; returns the result, the surest change first.
SELECT
    {items} AS itemset,
    trend,
    start::INTEGER AS start,
    n::BIGINT AS count,
    n / baskets AS support,
    {since} AS since,
    {until} AS "until",
    supports,
    {frequent_since} AS frequent_since,
    q AS q_value,
    {more}
FROM {sets}
WHERE q <= {fdr}
ORDER BY
    {segment_order}
    p ASC,
    if(p < 1e-290, log_p, 0) ASC,
    list_position(['steady', 'emerging', 'faded'], trend) ASC,
    n DESC,
    len(ordinals) ASC,
    ordinals ASC

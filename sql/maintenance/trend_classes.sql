-- Reads each period's frequent sets, and the last period's counted in the others; gives the classes.
WITH final AS (SELECT key, items FROM {frequent} WHERE period = (SELECT max(period) FROM {periods})),
stretches AS (
    SELECT
        key,
        items,
        period,
        sum(coalesce(n, 0)) OVER back AS total,
        sum(baskets) OVER back AS total_baskets,
        total >= stretch_threshold AS holds
    FROM final
    CROSS JOIN (SELECT * FROM {periods} WHERE period > 0)
    LEFT JOIN (SELECT key, period, n FROM {counts}) USING (key, period)
    WINDOW back AS (PARTITION BY key ORDER BY period DESC)
),
longest AS (
    SELECT *
    FROM stretches
    QUALIFY period = coalesce(max(period) FILTER (NOT holds) OVER (PARTITION BY key), 0) + 1
),
zero AS (SELECT key, n, baskets FROM {frequent} JOIN {periods} USING (period) WHERE period = 0)
SELECT
    items,
    if(zero.key IS NULL, 'emerging', 'steady') AS trend,
    if(zero.key IS NULL, period, 0) AS period,
    total + coalesce(zero.n, 0) AS n,
    total_baskets + coalesce(zero.baskets, 0) AS baskets,
    (SELECT begins FROM {periods} AS p WHERE p.period = if(zero.key IS NULL, longest.period, 0)) AS begins
FROM longest
LEFT JOIN zero ON zero.key = longest.key AND period = 1
UNION ALL
SELECT items, 'faded', period, n, baskets, begins
FROM {frequent} JOIN {periods} USING (period) ANTI JOIN final USING (key)
QUALIFY period = max(period) OVER (PARTITION BY key)

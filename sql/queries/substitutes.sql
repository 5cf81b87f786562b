-- Pairs of like items that meet less often than chance would have it.

-- name: candidates
-- Reads items with their group, and their counts in each stratum; gives the pairs of a group that
-- may be expected often enough. By Cauchy and Schwarz, none is expected more often than the product
-- of its items' norms. A pair's key is its two ids.
WITH normed AS (
    SELECT key, id, segment, grouped, sum(n) AS n, sqrt(sum(n * n / baskets)) AS norm
    FROM {items} JOIN {strata} USING (key)
    GROUP BY key, id, segment, grouped
),
strong AS (
    SELECT * FROM normed QUALIFY norm * max(norm) OVER (PARTITION BY segment, grouped) >= {least}
)
SELECT
    (l.id::UHUGEINT << 32) + r.id::UHUGEINT AS key,
    l.segment,
    [l.id, r.id] AS items,
    l.key AS lhs_key,
    r.key AS rhs_key,
    l.n AS lhs_n,
    r.n AS rhs_n,
    1 AS lhs_size,
    1 AS rhs_size
FROM strong AS l
JOIN strong AS r ON l.segment = r.segment AND l.grouped = r.grouped AND l.id < r.id
WHERE l.norm * r.norm >= {least}

-- name: rows
-- Reads tested pairs with ordinals; gives them as users see them, the surest first.
SELECT {items} AS itemset, n AS count, expected, n / expected AS lift, p AS p_value, {more}
FROM {pairs}
ORDER BY {segment} p ASC, if(p < 1e-290, log_p, 0) ASC, expected DESC, ordinals ASC

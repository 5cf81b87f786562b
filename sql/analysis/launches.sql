-- Items that were launched or withdrawn, judged within their segment.

-- name: item_sales
-- Reads baskets; returns each item's count, and the times of its first and last basket.
SELECT id, segment, count(*) AS n, min(start) AS first, max(start) AS last
FROM (SELECT unnest(items) AS id, segment, start FROM {baskets})
GROUP BY id, segment

-- name: basket_times
-- Reads baskets; returns how many there are at each time.
SELECT segment, start, count(*) AS n FROM {baskets} GROUP BY segment, start

-- name: changes
-- Reads the results of both statements from all shards; returns the items that were launched or
-- withdrawn. The sales expected before the first are `earlier * n / (total - earlier)`.
WITH sales AS (
    SELECT id, segment, sum(n) AS n, min(first) AS first, max(last) AS last FROM {sales} GROUP BY id, segment
),
times AS (
    SELECT
        segment,
        start,
        sum(sum(n)) OVER (PARTITION BY segment) AS total,
        sum(sum(n)) OVER (PARTITION BY segment ORDER BY start ASC) - sum(n) AS earlier,
        total - earlier - sum(n) AS later
    FROM {times}
    GROUP BY segment, start
)
SELECT id, at_first.earlier * n >= {expected} * (at_first.total - at_first.earlier) AS is_launched
FROM sales
JOIN times AS at_first ON at_first.segment = sales.segment AND at_first.start = first
JOIN times AS at_last ON at_last.segment = sales.segment AND at_last.start = last
WHERE is_launched OR at_last.later * n >= {expected} * (at_last.total - at_last.later)

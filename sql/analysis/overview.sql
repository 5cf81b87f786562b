-- A first look at some baskets.

-- name: basket_sizes
-- Reads lines; gives each basket's number of distinct items, and its first and last time.
-- Baskets above `max_size` are left out.
SELECT tid, count(DISTINCT item) AS size, min(ts) AS first, max(ts) AS last
FROM {lines}
GROUP BY tid
HAVING coalesce(size <= {max_size}, true)

-- name: size_figures
-- Reads a histogram of baskets; gives their least, median, mean and greatest size.
SELECT
    min(size),
    (min(size) FILTER (2 * so_far >= baskets) + min(size) FILTER (2 * so_far > baskets)) / 2,
    sum(size * n) / sum(n),
    max(size)
FROM (SELECT *, sum(n) OVER (ORDER BY size) AS so_far, sum(n) OVER () AS baskets FROM {histogram})

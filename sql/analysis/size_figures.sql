-- Reads a histogram of baskets; gives their least, median, mean and greatest size.
SELECT
    min(size),
    (min(size) FILTER (2 * so_far >= baskets) + min(size) FILTER (2 * so_far > baskets)) / 2,
    sum(size * n) / sum(n),
    max(size)
FROM (SELECT *, sum(n) OVER (ORDER BY size) AS so_far, sum(n) OVER () AS baskets FROM {histogram})

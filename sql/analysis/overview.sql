-- A first look at some baskets.

-- name: basket_sizes
-- Reads lines; gives each basket's number of distinct items, and its first and last time.
-- Baskets above `max_size` are left out.
SELECT tid, count(DISTINCT item) AS size, min(ts) AS first, max(ts) AS last
FROM {lines}
GROUP BY tid
HAVING coalesce(size <= {max_size}, true)

-- name: kept_lines
-- Reads lines and the baskets that are not too large; gives the lines of those.
SELECT * FROM {lines} WHERE tid IN (SELECT tid FROM {baskets})

-- name: sample
-- Reads lines; gives those of one basket in `parts`, chosen independently of its shard.
SELECT * FROM {lines} WHERE hash(hash(tid)) % {parts} = 0

-- name: size_figures
-- Reads a histogram of baskets; gives their least, median, mean and greatest size.
SELECT
    min(size),
    (min(size) FILTER (2 * so_far >= baskets) + min(size) FILTER (2 * so_far > baskets)) / 2,
    sum(size * n) / sum(n),
    max(size)
FROM (SELECT *, sum(n) OVER (ORDER BY size) AS so_far, sum(n) OVER () AS baskets FROM {histogram})

-- name: span
-- Reads one shard's `basket_sizes`; gives the first and the last time.
SELECT min(first) AS first, max(last) AS last FROM {baskets}

-- name: total_span
-- Reads the spans of all shards; gives the whole span, as numbers if the times only give an order.
SELECT min(first), max(last) FROM {shards}  -- if has_dates
SELECT epoch_us(min(first)), epoch_us(max(last)) FROM {shards}  -- unless has_dates

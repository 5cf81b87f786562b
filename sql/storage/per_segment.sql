-- A number `n` for each segment.

-- name: single
SELECT 0 AS segment, {n}::BIGINT AS n

-- name: range
SELECT coalesce(min(n), 0), coalesce(max(n), 0) FROM {numbers}

-- name: total
SELECT coalesce(sum(n), 0) FROM {numbers} WHERE {among}

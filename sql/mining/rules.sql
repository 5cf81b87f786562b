-- Reads splits and the counts of their sides; gives the confident ones as rules.
SELECT
    split.key,
    lhs_key,
    rhs_key,
    split.n,
    lhs.n AS lhs_n,
    rhs.n AS rhs_n,
    lhs.size + rhs.size AS s_size,
    lhs.size AS lhs_size,
    rhs.size AS rhs_size
FROM (SELECT key, n, {lhs} AS lhs_key, {rhs} AS rhs_key FROM {splits}) AS split
JOIN (SELECT key, n, len(items) AS size FROM {known}) AS lhs ON lhs.key = lhs_key
JOIN (SELECT key, n, len(items) AS size FROM {known}) AS rhs ON rhs.key = rhs_key
WHERE {test}

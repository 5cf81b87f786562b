-- The figures that explain an empty answer.

-- name: most_confident
SELECT count(*), max(n / base_n) FROM {sequences}

-- name: counted
SELECT * FROM {tree} WHERE steps >= {min_steps} AND tiers_left = 0

-- name: most_frequent
SELECT max(support), arg_max(n, support) FROM (SELECT n, n / {customers} AS support FROM {sequences} WHERE n > 0)

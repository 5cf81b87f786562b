-- The figures that a view of sequences keeps beside its tree.

-- name: add_sizes
SELECT segment, sum(baskets)::BIGINT AS baskets, sum(n)::BIGINT AS n
FROM (FROM {old} UNION ALL FROM {change})
GROUP BY segment
HAVING sum(baskets) > 0

-- name: tree_state
-- Reads the tree; gives the highest count on the border, the border's frequent sequences, the
-- expanded sequences, and those of them that still have at least half the count they need.
SELECT
    coalesce(max(n) FILTER (NOT is_expanded), 0),
    count(*) FILTER (NOT is_expanded AND n >= threshold),
    count(*) FILTER (is_expanded),
    count(*) FILTER (is_expanded AND 2 * n >= threshold)
FROM (SELECT n, is_expanded, {threshold} AS threshold FROM {tree} WHERE size > 0)

-- name: tracking_threshold
-- Reads the thresholds with and without slack; gives the one to expand from. At a high count, a
-- tenth less would multiply the number of sequences, so the slack is at most 4 standard deviations.
SELECT segment, greatest(slack.n, frequent.n - floor(4 * sqrt(frequent.n))::BIGINT) AS n
FROM {thresholds} AS slack JOIN {frequent} AS frequent USING (segment)

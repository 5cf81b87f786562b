-- The figures that a view of sequences keeps beside its tree.

-- name: add_sizes
SELECT segment, sum(baskets)::BIGINT AS baskets, sum(n)::BIGINT AS n
FROM (FROM {old} UNION ALL FROM {change})
GROUP BY segment
HAVING sum(baskets) > 0

-- name: totals
SELECT count(*), coalesce(sum(baskets), 0) FROM {sizes}

-- name: extents
SELECT segment, baskets, NULL AS newest FROM {sizes}

-- name: space
-- Gives what the tree was made with: the pushed constraint, the highest id of an item, and the
-- numbers of baskets at which the tiers begin.
SELECT $signature AS signature, coalesce(max(id), 0) AS last_item, {tiers}::BIGINT[] AS tiers
FROM {items}

-- name: lost_facts
FROM {old} WHERE id <= {last_item} EXCEPT FROM {new}

-- name: tree_state
-- Reads the tree; gives the figures of `_TreeState`.
SELECT
    coalesce(max(n) FILTER (NOT is_expanded), 0),
    count(*) FILTER (NOT is_expanded AND n >= threshold),
    count(*) FILTER (is_expanded),
    count(*) FILTER (is_expanded AND n >= floor({share} * threshold))
FROM (SELECT n, is_expanded, {threshold} AS threshold FROM {tree} WHERE size > 0)

-- name: tracking_threshold
-- Reads the thresholds with and without slack; gives the one to expand from. At a high count, a
-- tenth less would multiply the number of sequences, so the slack is at most 4 standard deviations.
-- The same happens at a high support, so it is also at most a quarter of the customers who may lack
-- a frequent sequence, or 3 if that is more.
SELECT
    segment,
    greatest(slack.n, frequent.n - floor(4 * sqrt(frequent.n))::BIGINT, frequent.n - greatest((sizes.n - frequent.n) // 4, 3)) AS n
FROM {thresholds} AS slack JOIN {frequent} AS frequent USING (segment) LEFT JOIN {sizes} AS sizes USING (segment)

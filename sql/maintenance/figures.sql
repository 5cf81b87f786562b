-- What the planner needs to know of a change to a view of itemsets or rules.

-- name: rising_items
-- Reads the items in the border and their counts in the increment; returns how many become frequent.
SELECT count(*)
FROM {border_items}
JOIN (SELECT id, n AS change FROM {item_counts}) USING (id)
WHERE n + change >= {threshold}

-- name: changed_facts
-- Reads the items' facts under the old and the new item info. Returns whether a tracked item has
-- moved across a constraint that the search applied, and whether any of its facts has changed.
SELECT
    bool_or(covers IS DISTINCT FROM new_covers OR (covers IS NOT NULL AND ({pruning_differs}))),
    bool_or({any_differs})
FROM {old} AS old
JOIN {new} AS new USING (id)
JOIN {tracked_items} USING (id)
JOIN (SELECT id, covers AS new_covers FROM {classes}) USING (id)

-- name: shard_extents
-- Reads the baskets of one shard; returns their number and their newest time.
SELECT 0 AS segment, count(*) AS n, max({newest}) AS newest FROM {baskets}

-- name: shard_extents_by_segment
SELECT segment, count(*) AS n, max({newest}) AS newest FROM {baskets} GROUP BY segment

-- name: extents
-- Reads `shard_extents`; adds them up.
SELECT segment, sum(n)::BIGINT AS baskets, max(newest) AS newest FROM {shards} GROUP BY segment

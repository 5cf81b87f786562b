-- The baskets that came (weight 1) and went (weight -1) between two snapshots.

-- name: net
-- Reads baskets before and after; drops those that are the same in both.
-- Baskets without a tid of the user's are told apart by their content alone.
WITH contested AS (SELECT tid FROM {rows} GROUP BY tid HAVING count(*) > 1 OR NOT {has_tid}),
numbered AS (
    SELECT
        *,
        {name} AS name,
        row_number() OVER (PARTITION BY name, {content}, weight ORDER BY newest) AS nth
    FROM (SELECT * REPLACE (list_sort(items) AS items) FROM {rows} SEMI JOIN contested USING (tid))
)
SELECT * FROM {rows} ANTI JOIN contested USING (tid)
UNION ALL BY NAME
SELECT * EXCLUDE (name, nth, differs), count(*) OVER twins = 1 AS differs
FROM numbered
WINDOW twins AS (PARTITION BY name, {content}, nth)
QUALIFY count(*) OVER twins = 1
    OR count(newest) OVER twins = 1
    OR min(newest) OVER twins < max(newest) OVER twins

-- name: totals
-- Reads an increment; gives what it does to each segment.
SELECT
    segment,
    count(*) FILTER (differs AND weight > 0) AS added,
    count(*) FILTER (differs AND weight < 0) AS removed,
    max(newest) AS newest,
    max(len(items)) AS longest
FROM {rows}
GROUP BY segment

-- name: item_counts
-- Reads an increment; gives the net change of each item's count, and the added baskets that have it.
SELECT id, segment, sum(weight)::BIGINT AS n, count(*) FILTER (weight > 0) AS gain
FROM (SELECT unnest(items) AS id, segment, weight FROM {rows} WHERE differs)
GROUP BY id, segment

-- The baskets that were added (weight 1) and removed (weight -1) between two snapshots.

-- name: empty
SELECT 0 AS tid, 0 AS segment, []::INTEGER[] AS items, 0::BIGINT AS newest, 0 AS weight, false AS differs
LIMIT 0

-- name: rows
-- Reads baskets with weights; gives them as an increment in which all differ.
SELECT * EXCLUDE (ts), {newest} AS newest, true AS differs FROM {baskets}

-- name: of_customers
-- Reads all fragments and the touched ones; gives all fragments of the changed baskets, and of the
-- other baskets of their customers.
WITH changed AS MATERIALIZED (SELECT tid, customer FROM {touched})
SELECT *
FROM {fragments}
WHERE tid IN (
    SELECT tid FROM {fragments} WHERE customer IN (SELECT customer FROM changed)
    UNION ALL
    SELECT tid FROM changed
)

-- name: net
-- Reads baskets before and after; drops those that are the same in both.
-- If the source has no tid, baskets are matched by their content alone.
WITH repeated AS (SELECT tid FROM {rows} GROUP BY tid HAVING count(*) > 1 OR NOT {has_tid}),
numbered AS (
    SELECT
        *,
        tid AS name, -- if has_tid
        NULL AS name, -- unless has_tid
        row_number() OVER (PARTITION BY name, {content}, weight ORDER BY newest) AS nth
    FROM (SELECT * REPLACE (list_sort(items) AS items) FROM {rows} SEMI JOIN repeated USING (tid))
)
SELECT * FROM {rows} ANTI JOIN repeated USING (tid)
UNION ALL BY NAME
SELECT * EXCLUDE (name, nth, differs), count(*) OVER matching = 1 AS differs
FROM numbered
WINDOW matching AS (PARTITION BY name, {content}, nth)
QUALIFY count(*) OVER matching = 1
    OR count(newest) OVER matching = 1
    OR min(newest) OVER matching < max(newest) OVER matching

-- name: totals
-- Reads an increment; gives each segment's numbers of added and removed baskets.
SELECT
    segment,
    count(*) FILTER (differs AND weight > 0) AS added,
    count(*) FILTER (differs AND weight < 0) AS removed,
    max(newest) AS newest,
    max(len(items)) AS longest
FROM {rows}
GROUP BY segment

-- name: overall
-- Reads `totals`; gives the numbers of added and removed baskets, and the size of the largest.
SELECT sum(added), sum(removed), max(longest) FROM {totals}

-- name: pairs_beyond
-- Reads an increment; gives about twice the number of pairs in its baskets of more than `size` items.
SELECT sum(len(items) * len(items)) FROM {rows} WHERE len(items) > {size}

-- name: repeated_tids
-- Reads an increment; gives how many added baskets have the tid of an earlier one.
SELECT count(*) - count(DISTINCT tid) FROM {rows} WHERE weight > 0

-- name: item_counts
-- Reads an increment; gives the net change of each item's count, and its count in the added baskets.
SELECT id, segment, sum(weight)::BIGINT AS n, count(*) FILTER (weight > 0) AS gain
FROM (SELECT unnest(items) AS id, segment, weight FROM {rows} WHERE differs)
GROUP BY id, segment

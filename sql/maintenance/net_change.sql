-- Reads baskets before and after; drops those that are the same in both.
-- Baskets without a tid of the user's are told apart by their items alone.
WITH contested AS (
    SELECT tid FROM {change} GROUP BY tid HAVING count(*) > 1 OR NOT {has_tid}
),
named AS (
    SELECT
        tid,
        items,
        newest,
        weight,
        {name} AS name,
        row_number() OVER (PARTITION BY name, items, weight ORDER BY newest) AS nth
    FROM (
        SELECT * REPLACE (list_sort(items) AS items) FROM {change} SEMI JOIN contested USING (tid)
    )
)
SELECT * FROM {change} ANTI JOIN contested USING (tid)
UNION ALL
SELECT tid, items, newest, weight, count(*) OVER twins = 1 AS differs
FROM named
WINDOW twins AS (PARTITION BY name, items, nth)
QUALIFY differs OR count(newest) OVER twins = 1 OR min(newest) OVER twins < max(newest) OVER twins

-- Hides one item of each test basket, and counts how often it is suggested.

-- name: lines
-- Reads lines; gives each item of each basket once, and whether the basket's newest line is later.
-- That is NULL for a basket without a time.
SELECT tid, by_value, item, max(newest) OVER (PARTITION BY tid) >= {since} AS is_later
FROM (
    SELECT
        tid,
        by_value,  -- if has_by
        0 AS by_value,  -- unless has_by
        item,
        max(ts) AS newest
    FROM {lines}
    WHERE tid IS NOT NULL
    GROUP BY ALL
)
QUALIFY coalesce(count(item) OVER (PARTITION BY tid, by_value) <= {max_size}, true) AND item IS NOT NULL

-- name: learned
-- Reads those lines; counts the items of the earlier baskets.
SELECT by_value, item, count(*) AS n FROM {lines} WHERE NOT is_later GROUP BY by_value, item

-- name: tests
-- Reads the same lines; gives the later baskets of two or more items, each with one of them taken out.
-- A digest of the basket's id and the item picks it, so that it is the same in every run.
SELECT tid, by_value, items[1] AS hidden, items[2:] AS items
FROM (
    SELECT tid, by_value, list(item ORDER BY md5(tid::VARCHAR || ' ' || item::VARCHAR)) AS items
    FROM {lines}
    WHERE is_later
    GROUP BY tid, by_value
    HAVING count(*) > 1
)

-- name: first_new
-- Reads the bestsellers offered to baskets; gives each basket the first n that it does not have.
SELECT basket, item
FROM {offered}
ANTI JOIN {lines} USING (basket, item)
QUALIFY row_number() OVER (PARTITION BY basket ORDER BY place ASC) <= {n}

-- name: scores
-- Reads the test baskets, the training counts, the model, and each method's suggestions. Returns each
-- method's hit rate and coverage. The model covers an item if it suggests something for that item
-- alone. The bestsellers cover every item that is not alone in its segment.
WITH covered AS (
    SELECT DISTINCT by_value, lhs[1] FROM {model} WHERE len(lhs) = 1  -- if has_rules
    SELECT DISTINCT by_value, item FROM {model}  -- unless has_rules
),
suggestions AS (
    SELECT 'model' AS method, tid AS basket, item FROM {by_model}  -- if has_rules
    SELECT 'model' AS method, basket, item FROM {by_model}  -- unless has_rules
    UNION ALL
    SELECT 'bestsellers', basket, item FROM {by_bestsellers}
),
methods AS (
    SELECT 'model' AS method, count(*) AS items FROM covered
    UNION ALL
    SELECT 'bestsellers', count(*) FROM (FROM {learned} QUALIFY count(*) OVER (PARTITION BY by_value) > 1)
)
SELECT
    methods.method,
    count(*) AS baskets,
    count(suggestions.item) / count(*) AS hit_rate,
    methods.items / (SELECT count(*) FROM {learned}) AS coverage
FROM methods
CROSS JOIN {tests} AS test
LEFT JOIN suggestions
    ON suggestions.method = methods.method AND suggestions.basket = test.basket AND suggestions.item = hidden
GROUP BY methods.method, methods.items
ORDER BY methods.method DESC

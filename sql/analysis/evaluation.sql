-- Hiding an item of each later basket, and counting how often it is suggested.

-- name: lines
-- Reads lines; gives each item of each basket once, and whether the basket's newest line is later.
-- That is NULL for a basket without a time.
SELECT tid, by_value, item, max(newest) OVER (PARTITION BY tid) >= {since} AS is_later
FROM (SELECT tid, by_value, item, max(ts) AS newest FROM {lines} WHERE tid IS NOT NULL GROUP BY ALL)
QUALIFY coalesce(count(item) OVER (PARTITION BY tid, by_value) <= {max_size}, true) AND item IS NOT NULL

-- name: learned
-- Reads those; counts the items of the earlier baskets.
SELECT by_value, item, count(*) AS n FROM {lines} WHERE NOT is_later GROUP BY by_value, item

-- name: tests
-- Reads the same; gives the later baskets of two or more items, each with one of them taken out.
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
-- Reads the sellers offered to baskets; gives each basket's first that it does not have.
SELECT basket, item
FROM {offered}
ANTI JOIN {lines} USING (basket, item)
QUALIFY row_number() OVER (PARTITION BY basket ORDER BY place ASC) <= {n}

-- name: row
-- Reads the tests, a method's suggestions, and the items that it has any for; gives its row.
SELECT
    {method} AS method,
    count(*) AS baskets,
    count(suggestion.item) / count(*) AS hit_rate,
    (SELECT count(*) FROM (SELECT DISTINCT by_value, item FROM {covered}))
        / (SELECT count(*) FROM {learned}) AS coverage
FROM {tests} AS test
LEFT JOIN {suggestions} AS suggestion ON suggestion.basket = test.basket AND suggestion.item = hidden

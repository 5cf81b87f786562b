-- Measures of sets, added up in the classes of `classes.sql`.

-- name: priced
-- Reads baskets; gives each line the amount of all the basket's lines that have its item.
SELECT
    items,
    line_items,
    weight,
    CASE
        WHEN len(line_items) = len(items) THEN exact
        ELSE list_transform(
            line_items,
            lambda id: list_sum(list_where(exact, list_transform(line_items, lambda other: coalesce(other = id, false))))
        )::{type}[]
    END AS amounts
FROM (SELECT items, line_items, {weight} AS weight, amounts::{type}[] AS exact FROM {baskets})

-- name: amounts
-- Reads cuts of priced baskets; gives each item of each class the sum of its amounts.
SELECT class, root, id, sum(weight * amounts[list_position(line_items, id)]) AS amount
FROM (SELECT class, root, unnest(cut) AS id, line_items, amounts, weight FROM {cuts})
GROUP BY class, root, id

-- name: seated
-- Reads baskets; gives each customer a seat. A basket without one has a seat of its own. The
-- baskets that went (weight -1) are another customer's than those that came.
SELECT items, weight, dense_rank() OVER (ORDER BY weight, customer, alone)::INTEGER AS seat
FROM (
    SELECT items, {weight} AS weight, customer, if(customer IS NULL, row_number() OVER (), 0) AS alone
    FROM {baskets}
)

-- name: customers
-- Reads the seats in each class, and the nodes that each holds; gives each node's number of seats.
SELECT node, sum(weight * bit_count(word))::BIGINT AS n
FROM (
    SELECT node, weight, row, bit_or(bit) AS word
    FROM (SELECT class, weight, seat >> 6 AS row, 1::UBIGINT << (seat & 63)::UTINYINT AS bit FROM {seats})
    JOIN (SELECT class, node FROM {held}) USING (class)
    GROUP BY node, weight, row
)
GROUP BY node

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
-- Reads items of priced baskets; gives each group of them the sum of their amounts.
SELECT {groups}, sum(weight * amounts[list_position(line_items, id)]) AS amount
FROM {items}
GROUP BY {groups}

-- name: seated
-- Reads baskets; gives each customer a seat. A basket without one has a seat of its own. The
-- baskets that went (weight -1) are another customer's than those that came.
SELECT items, weight, dense_rank() OVER (ORDER BY weight, customer, alone)::INTEGER AS seat
FROM (
    SELECT items, {weight} AS weight, customer, if(customer IS NULL, row_number() OVER (), 0) AS alone
    FROM {baskets}
)

-- name: customers
-- Reads the nodes that some seats hold, in one block of rows of 64; gives each node's number of
-- seats. The modulos change no value: they tell DuckDB the ranges, so that it can group in an array.
SELECT node::INTEGER AS node, {weight} * sum(bit_count(word))::BIGINT AS n
FROM (
    SELECT
        node::UINTEGER % {nodes}::UINTEGER AS node,
        (seat >> 6)::UINTEGER % {rows}::UINTEGER AS row,
        bit_or(1::UBIGINT << (seat & 63)::UTINYINT) AS word
    FROM (SELECT node, seat FROM {singles} UNION ALL SELECT node, seat FROM {cuts} JOIN {held} USING (class))
    GROUP BY ALL
)
GROUP BY ALL

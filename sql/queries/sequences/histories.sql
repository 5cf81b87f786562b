-- Histories and their subsets. A history is one customer's baskets in one segment. A basket
-- belongs to one if it has a customer and a finite `start`.

-- name: weighted
SELECT *
    , 1 AS weight -- unless is_change
FROM {baskets}

-- name: customers
-- Reads baskets; numbers the histories.
SELECT (row_number() OVER ())::INTEGER AS history, *
FROM (
    SELECT segment, customer, weight, count(*) AS baskets, sum(len(items))::BIGINT AS lines
    FROM {baskets}
    WHERE customer IS NOT NULL AND isfinite(start)
    GROUP BY segment, customer, weight
)

-- name: lines_and_pairs
SELECT coalesce(sum(lines), 0), coalesce(sum(lines ** 2), 0) FROM {customers}

-- name: sizes
-- Reads all baskets and the histories; gives each segment's `baskets` and its customers `n`.
SELECT segment, baskets, coalesce(n, 0) AS n
FROM (SELECT segment, sum(weight)::BIGINT AS baskets FROM {baskets} GROUP BY segment)
LEFT JOIN (SELECT segment, sum(weight)::BIGINT AS n FROM {customers} GROUP BY segment) USING (segment)

-- name: item_counts
-- Reads baskets and their histories; gives the number of customers who have each item, as an
-- extension of the empty sequence. Each history is one bit in a block of 63, which keeps the hash
-- table smaller than DISTINCT would.
SELECT 1 AS anchor, item, sum(sign(block) * bit_count(found))::BIGINT AS n
FROM (
    SELECT item, block, bit_or(flag) AS found
    FROM (
        SELECT weight * (history // 63 + 1) AS block, 1::BIGINT << (history % 63) AS flag, unnest(items) AS item
        FROM {baskets} JOIN {customers} USING (segment, customer, weight)
        WHERE isfinite(start)
    )
    GROUP BY item, block
)
GROUP BY item

-- name: having
-- Reads histories, their baskets and the items' facts; gives the histories that meet a condition.
SELECT *
FROM {customers}
SEMI JOIN (
    SELECT segment, customer, weight
    FROM (SELECT segment, customer, weight, unnest(items) AS id FROM {baskets} WHERE isfinite(start))
    JOIN {facts} USING (segment, id)
    GROUP BY segment, customer, weight
    HAVING {condition}
) USING (segment, customer, weight)

-- name: sample
SELECT * FROM {customers} WHERE hash(customer) % {one_in} = 0

-- name: of_length
SELECT * FROM {customers} WHERE baskets >= coalesce({least}, 0)
    AND baskets < {limit} -- if limit

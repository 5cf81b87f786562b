-- Customers' histories as bitmaps. A history is one customer's baskets in one segment, in order.
-- It takes one word for every 63 baskets, and no word is shared. The basket at bit b of word w
-- has the position 63 * w + b.

-- name: customers
-- Reads baskets; numbers the histories.
SELECT (row_number() OVER ())::INTEGER AS history, *
FROM (
    SELECT segment, customer, weight, count(*) AS baskets, sum(len(items))::BIGINT AS lines
    FROM {baskets}
    GROUP BY segment, customer, weight
)

-- name: sizes
-- Reads all baskets and the histories; gives each segment's `baskets` and its customers `n`.
SELECT segment, baskets, coalesce(n, 0) AS n
FROM (SELECT segment, sum(weight)::BIGINT AS baskets FROM {baskets} GROUP BY segment)
LEFT JOIN (SELECT segment, sum(weight)::BIGINT AS n FROM {customers} GROUP BY segment) USING (segment)

-- name: having
-- Reads baskets and their items' facts; gives the baskets of the histories that meet a condition.
SELECT *
FROM {baskets}
SEMI JOIN (
    SELECT segment, customer, weight
    FROM (SELECT segment, customer, weight, unnest(items) AS id FROM {baskets})
    JOIN {facts} USING (segment, id)
    GROUP BY segment, customer, weight
    HAVING {condition}
) USING (segment, customer, weight)

-- name: item_counts
-- Reads baskets and their histories; gives the number of customers who have each item, as an
-- extension of the empty sequence.
SELECT 1 AS anchor, item, sum(weight)::BIGINT AS n
FROM (
    SELECT DISTINCT history, weight, unnest(items) AS item
    FROM {baskets} JOIN {customers} USING (segment, customer, weight)
)
GROUP BY item

-- name: layout
-- Reads histories; gives each its first word and its batch. Those of one word come first, and
-- have batches of their own.
WITH sized AS (SELECT *, (baskets + 62) // 63 AS words, baskets > 63 AS is_long FROM {customers})
SELECT
    history, segment, customer, weight, baskets, words, is_long,
    (sum(words) OVER earlier - words)::INTEGER AS first_word,
    (sum(lines) OVER earlier // {lines_per_batch})::INTEGER AS batch
FROM sized
WINDOW earlier AS (ORDER BY is_long ASC, history ASC ROWS UNBOUNDED PRECEDING)

-- name: batches
SELECT min(first_word), max(first_word + words - 1), is_long FROM {layout} GROUP BY batch, is_long

-- name: positions
-- Reads baskets and the layout; gives each basket its word and bit, and two positions:
-- `gap_end` is the last that may hold the next step, and `deadline` is the last that may hold any
-- step of a sequence that starts in this basket.
WITH numbered AS (
    SELECT
        history, weight, items,
        63 * first_word::BIGINT - 1 AS before_first,
        before_first + row_number() OVER (PARTITION BY history ORDER BY {order}) AS position,
        before_first + {baskets_to_gap_end} AS gap_end,
        before_first + {baskets_to_deadline} AS deadline
    FROM {baskets} JOIN {layout} USING (segment, customer, weight)
)
SELECT
    history, weight, items, deadline,
    (position // 63)::INTEGER AS word,
    1::BIGINT << (position % 63) AS bit,
    if({contiguous}, least(gap_end, position + 1), gap_end) AS gap_end
FROM numbered

-- name: baskets_within
-- An expression for `positions`: the customer's baskets up to some time after this one.
count(*) OVER (
    PARTITION BY history ORDER BY start ASC RANGE BETWEEN UNBOUNDED PRECEDING AND {length} FOLLOWING
)

-- name: item_bits
-- Reads positions; gives the baskets that have each of some items.
SELECT word, item, bit_or(bit) AS bits, history, weight
FROM (SELECT word, bit, history, weight, unnest(items) AS item FROM {positions})
SEMI JOIN {items} USING (item)
GROUP BY word, item, history, weight

-- name: starts
-- Reads positions; gives the slots of the empty sequence, which are all baskets, by deadline.
SELECT word, deadline, bit_or(bit) AS bits FROM {positions} GROUP BY word, deadline

-- name: gaps
-- Reads positions; groups the baskets by how far the next step may be. The rows of kind 0 let a
-- join keep the baskets of an anchor that adds to its last step.
SELECT word, 1 AS kind, gap_end, bit_or(bit) AS bits FROM {positions} GROUP BY word, gap_end
UNION ALL
SELECT word, 0, NULL, bit_or(bit) FROM {positions} GROUP BY word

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

-- name: visits
-- Reads baskets and their histories; numbers each history's baskets from 0, and gives each two
-- limits. `gap_end` is the last basket that may hold the next step, and `deadline` is the last
-- that may hold any step of a sequence that starts here.
SELECT
    history, start, items,
    (row_number() OVER (PARTITION BY history ORDER BY {order}) - 1)::INTEGER AS visit,
    (least({baskets_to_gap_end}, if({contiguous}, visit + 2, NULL)) - 1)::INTEGER AS gap_end,
    ({baskets_to_deadline} - 1)::INTEGER AS deadline
FROM {baskets} JOIN {customers} USING (segment, customer, weight)

-- name: baskets_within
-- An expression for `visits`: the number of the customer's baskets up to some time after this one.
count(*) OVER (
    PARTITION BY history ORDER BY start ASC RANGE BETWEEN UNBOUNDED PRECEDING AND {length} FOLLOWING
)

-- name: rising_deadlines
-- Reads visits; gives none an earlier deadline than the one before it has. That can happen in a
-- calendar: a month after 31 January 09:00 is earlier than a month after 30 January 18:00.
SELECT * REPLACE (max(deadline) OVER (PARTITION BY history ORDER BY visit ASC) AS deadline)
FROM {visits}

-- name: heads
-- Reads the visits of old and new histories; gives the number of baskets with which both of a
-- customer's begin, if that `head` is long and what follows it is short.
WITH both_long AS (
    SELECT history, segment, customer
    FROM {customers}
    WHERE baskets >= {shortest}
    QUALIFY count(*) OVER (PARTITION BY segment, customer) = 2
),
compared AS (
    SELECT segment, customer, visit, count(*) = 2 AND min(basket) = max(basket) AS is_same
    FROM (SELECT *, (start, list_sort(items)) AS basket FROM {visits} JOIN both_long USING (history))
    GROUP BY segment, customer, visit
)
SELECT segment, customer, coalesce(min(visit) FILTER (NOT is_same), count(*)) AS head
FROM compared
GROUP BY segment, customer
HAVING head >= {shortest} AND 2 * (count(*) - head) <= head

-- name: no_heads
SELECT segment, customer, 0 AS head FROM {customers} LIMIT 0

-- name: layout
-- Reads histories, their visits and their heads; gives each history its first word and its batch.
-- A batch has histories that are counted in the same way. `span` is the most baskets that follow
-- one within its deadline. A history that is all head changes no count, and is left out.
-- Paths that are alike are put side by side, so that a sequence's customers share words.
WITH described AS (
    SELECT
        history, weight, lines, span,
        coalesce(head, 0) AS head,
        (baskets + 62) // 63 AS words,
        head IS NOT NULL AS has_head,
        baskets <= {longest_path} AND NOT has_head AS is_path,
        (baskets > 63 OR has_head) AND NOT is_path AS is_long,
        if(is_path, floor(log2(baskets)), NULL) AS length_class,
        if(is_path, least_hash, NULL) AS likeness,
        span BETWEEN 0 AND {widest_span} AS has_short_span
    FROM {customers}
    JOIN (
        SELECT history, max(deadline - visit) AS span, min(hash(items[1])) AS least_hash
        FROM {visits}
        GROUP BY history
    ) USING (history)
    LEFT JOIN {heads} USING (segment, customer)
    WHERE head IS DISTINCT FROM baskets
)
SELECT
    * REPLACE ((row_number() OVER earlier)::INTEGER AS history),
    history AS visitor,
    (sum(words) OVER earlier - words)::INTEGER AS first_word,
    (sum(lines) OVER earlier // {lines_per_batch})::INTEGER AS batch
FROM described
WINDOW earlier AS (
    ORDER BY has_head, is_long, length_class, likeness, span, described.history
    ROWS UNBOUNDED PRECEDING
)

-- name: batches
SELECT
    min(first_word), max(first_word + words - 1), is_path, is_long, has_head,
    if(has_short_span, max(span), NULL)
FROM {layout}
GROUP BY batch, is_path, is_long, has_head, has_short_span
ORDER BY 1 ASC

-- name: positions
-- Reads visits and the layout; gives each basket its word and bit, and its limits as positions.
SELECT
    layout.history, weight, items, visit, is_path,
    first_word + visit // 63 AS word,
    1::BIGINT << (visit % 63) AS bit,
    visit < head AS is_in_head,
    visits.deadline >= head AS reaches_tail,
    63 * first_word::BIGINT + gap_end AS gap_end,
    63 * first_word::BIGINT + deadline AS deadline
FROM {visits} AS visits JOIN {layout} AS layout ON visitor = visits.history

-- name: occurrences
-- Reads positions; gives a row for each occurrence of some items.
SELECT * FROM (SELECT * EXCLUDE (items), unnest(items) AS item FROM {positions}) SEMI JOIN {items} USING (item)

-- name: near_tail
-- Reads occurrences; gives those of the items that a sequence which ends in the tail can have.
SELECT * FROM {occurrences} SEMI JOIN (FROM {occurrences} WHERE reaches_tail) USING (history, item)

-- name: item_bits
-- Reads occurrences; gives the baskets that have each item. A `cell` is a word and an item in
-- one number. A history is one `flag` in a `block` of 63, whose sign is the history's weight.
SELECT
    word, item, bit_or(bit) AS bits, weight,
    word::BIGINT * {item_ids} + item AS cell,
    weight * (history // 63 + 1) AS block,
    1::BIGINT << (history % 63) AS flag
FROM {occurrences}
GROUP BY word, item, history, weight
ORDER BY word

-- name: starts
-- Reads positions; gives the slots of the empty sequence, which are all baskets, by deadline.
SELECT word, deadline, bit_or(bit) AS bits FROM {positions} GROUP BY word, deadline

-- name: gaps
-- Reads positions; groups the baskets by how far the next step may be. The rows of kind 0 let a
-- join keep the baskets of an anchor that adds to its last step.
SELECT word, 1 AS kind, gap_end, bit_or(bit) AS bits FROM {positions} GROUP BY word, gap_end
UNION ALL
SELECT word, 0, NULL, bit_or(bit) FROM {positions} GROUP BY word

-- name: tails
-- Reads positions; gives the baskets that follow their history's head.
SELECT word, history, bit_or(if(is_in_head, 0, bit)) AS tail FROM {positions} GROUP BY word, history

-- Histories as bitmaps. A history takes one word for every 63 baskets, and no word is shared.
-- The basket at bit b of word w has the position 63 * w + b.

-- name: visits
-- Reads baskets and their histories; numbers each history's baskets from 0, and gives each two
-- limits. `gap_end` is the last basket that may hold the next step, and `deadline` is the last
-- that may hold any step of a sequence that starts here. No deadline is earlier than the one
-- before it, although in a calendar a month after 31 January 09:00 is earlier than a month after
-- 30 January 18:00.
SELECT *
    REPLACE (max(deadline) OVER (PARTITION BY history ORDER BY visit ASC) AS deadline) -- if has_calendar
FROM (
    SELECT
        history, start, items,
        (row_number() OVER (PARTITION BY history ORDER BY {order}) - 1)::INTEGER AS visit,
        least(
            visit + 2, -- if contiguous
            count(*) OVER (by_time RANGE BETWEEN UNBOUNDED PRECEDING AND {max_gap} FOLLOWING), -- if max_gap
            baskets
        )::INTEGER - 1 AS gap_end,
        least(
            count(*) OVER (by_time RANGE BETWEEN UNBOUNDED PRECEDING AND {within} FOLLOWING), -- if within
            baskets
        )::INTEGER - 1 AS deadline
    FROM {baskets} JOIN {customers} USING (segment, customer, weight)
    WHERE isfinite(start)
    WINDOW by_time AS (PARTITION BY history ORDER BY start ASC)
)

-- name: shape
-- Gives whether any basket has several items, and a number that is above every item's id.
SELECT count(*) > 0, (SELECT coalesce(max(item), 0) + 1 FROM {items}) FROM {visits} WHERE len(items) > 1

-- name: heads
-- Reads the visits of old and new histories; gives the number of baskets with which both of a
-- customer's begin, if that `head` is long and what follows it is short.
WITH both_long AS (
    SELECT history, segment, customer, weight, min(history) OVER (PARTITION BY segment, customer) AS pair
    FROM {customers}
    WHERE baskets >= {least}
    QUALIFY count(*) OVER (PARTITION BY segment, customer) = 2
),
paired AS NOT MATERIALIZED (SELECT * FROM {visits} JOIN both_long USING (history)),
compared AS (
    SELECT
        pair,
        count(*) AS longest,
        coalesce(min(visit) FILTER (NOT coalesce(old.start = new.start AND (
            old.items = new.items OR list_sort(old.items) = list_sort(new.items)
        ), false)), longest) AS head
    FROM (FROM paired WHERE weight < 0) AS old
    FULL JOIN (FROM paired WHERE weight > 0) AS new USING (pair, visit)
    GROUP BY pair
)
SELECT history, head FROM both_long JOIN compared USING (pair) WHERE head >= {least} AND 2 * (longest - head) <= head

-- name: no_heads
SELECT 0 AS history, 0 AS head LIMIT 0

-- name: layout
-- Reads histories, their visits and their heads; gives each history its first word and its batch.
-- A batch has histories that are counted in the same way. `span` is the most baskets that follow
-- one within its deadline. A history that is all head changes no count, and is left out.
-- Each segment has its own sequences, so a batch with few segments has fewer to count. Paths that
-- are alike are put side by side, so that a sequence's customers share words.
WITH described AS (
    SELECT
        history, segment, weight, lines, span,
        coalesce(head, 0) AS head,
        (baskets + 62) // 63 AS words,
        head IS NOT NULL AS has_head,
        baskets <= {longest_path} AND NOT has_head AS is_path,
        (words > 1 OR has_head) AND NOT is_path AS is_long,
        if(is_path, floor(log2(baskets) / 2), NULL) AS length_class,
        if(is_path, middle_item, NULL) AS likeness,
        span <= {widest_span} AS has_short_span
    FROM {customers}
    JOIN (
        SELECT
            history,
            max(deadline - visit) AS span,
            quantile_disc(items[1], 0.5) AS middle_item -- if longest_path
            0 AS middle_item -- unless longest_path
        FROM {visits}
        GROUP BY history
    ) USING (history)
    LEFT JOIN {heads} USING (history)
    WHERE head IS DISTINCT FROM baskets
)
SELECT
    * REPLACE ((row_number() OVER earlier)::INTEGER AS history),
    history AS visitor,
    (sum(words) OVER earlier - words)::INTEGER AS first_word,
    (sum(lines) OVER earlier // {lines_per_batch})::INTEGER AS batch
FROM described
WINDOW earlier AS (
    ORDER BY
        has_head, is_path, is_long, has_short_span,
        segment, length_class, likeness, span, described.history
    ROWS UNBOUNDED PRECEDING
)

-- name: batches
SELECT
    min(first_word), max(first_word + words - 1), is_path, is_long, has_head,
    if(has_short_span, max(span), NULL)
FROM {layout}
GROUP BY batch, is_path, is_long, has_head, has_short_span
ORDER BY 1 ASC

-- name: of_batch
SELECT * FROM {table} WHERE word BETWEEN {first} AND {last}

-- name: positions
-- Reads visits and the layout; gives each basket its word and bit, and its limits as positions.
-- It gives either the baskets of paths or the others.
SELECT
    layout.history, weight, items, visit,
    first_word + visit // 63 AS word,
    1::BIGINT << (visit % 63) AS bit,
    visit < head AS is_in_head,
    visits.deadline >= head AS reaches_tail,
    63 * first_word::BIGINT + gap_end AS gap_end,
    63 * first_word::BIGINT + deadline AS deadline
FROM {visits} AS visits JOIN {layout} AS layout ON visitor = visits.history
WHERE is_path = {is_path}

-- name: events
-- Reads the positions of paths; gives each occurrence of some items its `node` (see `paths.sql`),
-- and the visit at which its item occurred before.
SELECT
    word, history, visit, item,
    lag(visit, 1, -1) OVER repeats AS previous,
    ((history // 63)::BIGINT * {item_ids} + item) * {nodes_per_item}
        + 2 * (row_number() OVER repeats - 1) + (weight < 0)::INTEGER AS node,
    1::BIGINT << (history % 63) AS flag
FROM (SELECT *, items[1] AS item FROM {positions}) SEMI JOIN {items} USING (item)
WINDOW repeats AS (PARTITION BY history, item ORDER BY visit ASC)

-- name: item_bits
-- Reads positions; gives the baskets that have each of some items. A `cell` is a word and an item
-- in one number. A history is one `flag` in a `block` of 63, whose sign is the history's weight.
-- Under `within`, a sequence that ends in a tail can have only the items that are near that tail.
SELECT
    word, item, bit_or(bit) AS bits, weight,
    word::BIGINT * {item_ids} + item AS cell,
    weight * (history // 63 + 1) AS block,
    1::BIGINT << (history % 63) AS flag
FROM (SELECT *, unnest(items) AS item FROM {positions})
SEMI JOIN {items} USING (item)
SEMI JOIN (SELECT history, unnest(items) AS item FROM {positions} WHERE reaches_tail) USING (history, item) -- if is_near_tail
GROUP BY word, item, history, weight
ORDER BY word

-- name: repeats
SELECT coalesce(avg(bit_count(bits)), 0) FROM {item_bits}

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

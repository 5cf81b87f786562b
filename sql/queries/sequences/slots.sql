-- Deriving the slots of anchors from those of their parents, and counting in them.
-- `slots.py` explains the terms and the three forms of slots.

-- name: first_ends
-- Reads the anchors of single items; gives the baskets that have the item, by deadline.
SELECT anchor, keeps_deadline, word, deadline, starts.bits & item_bits.bits AS bits
FROM {item_bits} AS item_bits JOIN {anchors} USING (item) JOIN {starts} AS starts USING (word)
WHERE starts.bits & item_bits.bits != 0

-- name: ends
-- Reads anchors and their parents' slots; gives the baskets in which each anchor's sequence ends.
SELECT *
FROM (
    SELECT anchor, keeps_deadline, word, deadline, tried.bits & item_bits.bits AS bits
    FROM (
        SELECT anchors.anchor, keeps_deadline, word::BIGINT * {item_ids} + item AS cell, deadline, bits
        FROM {slots} AS slots JOIN {anchors} AS anchors ON parent = slots.anchor
        {streamed}
    ) AS tried
    JOIN {item_bits} AS item_bits USING (cell)
    OFFSET 0
)
WHERE bits != 0

-- name: until_deadline
-- Reads ends; adds `until`, the last position that may hold the next step.
SELECT *, if(anchor % 2 = 1, deadline, 0) AS until FROM {ends}

-- name: until_gap_end
-- The same under `max_gap` or `contiguous`, where each end has a limit of its own.
SELECT
    anchor, keeps_deadline, ends.word, deadline,
    ends.bits & gaps.bits AS bits,
    if(kind = 1, least(deadline, gap_end), 0) AS until
FROM (SELECT *, anchor % 2 AS kind FROM {ends} OFFSET 0) AS ends
JOIN {gaps} AS gaps USING (word, kind)
WHERE ends.bits & gaps.bits != 0

-- name: slots
-- Reads ends with their limits; gives slots. Those of a new step run from just after the first
-- end up to `until`, which may lie in a later word. xor(x, -x) has the bits above x's lowest.
WITH own_word AS MATERIALIZED (
    SELECT
        anchor,
        word,
        if(keeps_deadline, deadline, 0) AS kept_deadline,
        bit_or(if(
            anchor % 2 = 1,
            xor(bits, -bits) & ({all_bits} >> greatest(63 * word::BIGINT + 62 - until, 0)),
            bits
        )) AS bits,
        max(until) AS until
    FROM {ends}
    GROUP BY anchor, word, kept_deadline
),
later_words AS (
    SELECT anchor, kept_deadline, until, unnest(range(min(word) + 1, until // 63 + 1)) AS reached
    FROM own_word
    WHERE until // 63 > word
    GROUP BY anchor, kept_deadline, until
)
SELECT anchor, word, kept_deadline AS deadline, bit_or(bits) AS bits
FROM (
    SELECT anchor, word, kept_deadline, bits FROM own_word WHERE bits != 0
    UNION ALL
    SELECT anchor, reached::INTEGER, kept_deadline, {all_bits} >> greatest(63 * reached + 62 - until, 0)
    FROM later_words
)
GROUP BY anchor, word, kept_deadline

-- name: unlimited_slots
-- The same for histories of one word, when a step may be anywhere after the one before.
SELECT anchor, word, 0 AS deadline, if(anchor % 2 = 1, xor(bits, -bits), bits) AS bits FROM {ends}

-- name: merged_slots
-- Reads slots; gives one row for each anchor and word, since a count needs no deadline.
SELECT anchor, word, bit_or(bits) AS bits FROM {slots} GROUP BY anchor, word

-- name: shifted_bits
-- Reads the items' bitmaps and the deadlines; gives each bitmap once for each distance d. In the
-- column `back_d`, a basket's bit says that the item is d baskets before it, and within the limit.
-- Bits that a shift moves out of a word go to the next.
WITH reaching AS (SELECT word, {reaches} FROM {starts} GROUP BY word),
both_words AS (SELECT *, unnest([false, true]) AS is_next FROM {item_bits} JOIN reaching USING (word))
SELECT word + is_next::INTEGER AS word, item, {shifts}
FROM both_words
WHERE NOT is_next OR bits >> (63 - {span}) != 0
GROUP BY 1, item

-- name: reach
-- A column of `reaching`: the baskets whose deadline is at least d baskets later.
bit_or(bits & ({all_bits} >> least(greatest(63 * word::BIGINT + 62 + {d} - deadline, 0), 63))) AS reach_{d}

-- name: shift
bit_or(if(is_next, (bits & reach_{d}) >> (63 - {d}), (bits & reach_{d} & ({all_bits} >> {d})) << {d})) AS back_{d}

-- name: first_window_ends
-- Reads the anchors of single items; gives the ends of the item at each distance.
SELECT anchor, word, {ends} FROM {shifted} JOIN {anchors} USING (item)

-- name: window_ends
-- Reads anchors and their parents' slots; gives the ends of each anchor's sequence at each distance.
SELECT anchor, word, {ends}
FROM (
    SELECT anchors.anchor, word::BIGINT * {item_ids} + item AS cell, slots.* EXCLUDE (anchor, word)
    FROM {slots} AS slots JOIN {anchors} AS anchors ON parent = slots.anchor
    {streamed}
)
JOIN (SELECT *, word::BIGINT * {item_ids} + item AS cell FROM {shifted}) USING (cell)

-- name: window_slots
-- Reads ends; gives slots. A new step may be at any distance that is less than that of an end.
SELECT anchor, word, {slots} FROM (SELECT * FROM {ends} OFFSET 0) WHERE {any_end} != 0

-- name: nearest_slots
-- Reads slots at each distance; gives those at distance 0, in the general form.
SELECT anchor, word, 0 AS deadline, slot_0 AS bits FROM {windows} WHERE slot_0 != 0

-- name: candidate_matches
-- Reads slots and candidates; gives the words in which each candidate occurs. Its anchor and item
-- are packed into one `extension`, since a join or a grouping on one number takes half the time.
SELECT extension, weight, block, flag
FROM (
    SELECT extension, weight, block, flag, tried.bits & item_bits.bits AS ends
    FROM (
        SELECT extension, word::BIGINT * {item_ids} + item AS cell, bits
        FROM {slots}
        JOIN (SELECT anchor, item, (anchor::BIGINT << 31) + item AS extension FROM {candidates}) USING (anchor)
        {streamed}
    ) AS tried
    JOIN {item_bits} AS item_bits USING (cell)
    OFFSET 0
)
WHERE ends != 0

-- name: all_matches
-- The same for every item that occurs in a slot, without a list of candidates.
SELECT (anchor::BIGINT << 31) + item AS extension, weight, block, flag
FROM {slots} AS slots JOIN {item_bits} AS item_bits USING (word)
WHERE slots.bits & item_bits.bits != 0

-- name: count_words
-- Reads matches in histories of one word; gives the count of each extension.
SELECT extension, sum(weight)::BIGINT AS n FROM {matches} GROUP BY extension

-- name: count_histories
-- The same where a history may match in several words. Collecting the histories' flags keeps the
-- hash table far smaller than count(DISTINCT) would.
SELECT extension, sum(sign(block) * bit_count(found))::BIGINT AS n
FROM (SELECT extension, block, bit_or(flag) AS found FROM {matches} GROUP BY extension, block)
GROUP BY extension

-- name: count_tails
-- Reads the slots in histories that have a head; gives, for every extension, the histories in which
-- it ends in the tail but never in the head. Both its anchor and its item must reach the tail.
WITH placed AS NOT MATERIALIZED (SELECT * FROM {slots} JOIN {tails} USING (word)),
items AS (SELECT * FROM {item_bits} JOIN {tails} USING (word)),
matches AS (
    SELECT (anchor::BIGINT << 31) + item AS extension, block, flag, placed.bits & items.bits AS ends, items.tail
    FROM (FROM placed SEMI JOIN (FROM placed WHERE bits & tail != 0) USING (anchor, history) OFFSET 0) AS placed
    JOIN (FROM items SEMI JOIN (FROM items WHERE bits & tail != 0) USING (item, history)) AS items USING (word)
    WHERE ends != 0
)
SELECT extension, sum(sign(block) * bit_count(anywhere & ~in_head))::BIGINT AS n
FROM (
    SELECT extension, block, bit_or(flag) AS anywhere, bit_or(flag * sign(ends & ~tail)) AS in_head
    FROM matches
    GROUP BY extension, block
)
GROUP BY extension

-- Deriving the slots of anchors from those of their parents, and counting in them.
-- `slots.py` explains the terms.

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

-- name: unlimited_long_slots
-- The same for histories of several words. The deadline is then a history's last position, so it
-- also identifies the history.
SELECT anchor, word, deadline, bits FROM {same_step}
UNION ALL
SELECT anchor, word::INTEGER, deadline, if(word = first_word, xor(first_bits, -first_bits), {all_bits})
FROM (
    SELECT *, unnest(range(first_word, deadline // 63 + 1)) AS word
    FROM (
        SELECT anchor, deadline, min(word) AS first_word, arg_min(bits, word) AS first_bits
        FROM {new_step}
        GROUP BY anchor, deadline
    )
)

-- name: merged_slots
-- Reads slots; gives one row for each anchor and word, since a count needs no deadline.
SELECT anchor, word, bit_or(bits) AS bits FROM {slots} GROUP BY anchor, word

-- name: candidate_matches
-- Reads slots and candidates; gives the words in which each candidate occurs.
SELECT key, weight, block, flag
FROM (
    SELECT key, weight, block, flag, tried.bits & item_bits.bits AS ends
    FROM (
        SELECT id AS key, word::BIGINT * {item_ids} + item AS cell, bits
        FROM {slots} JOIN {candidates} USING (anchor)
        {streamed}
    ) AS tried
    JOIN {item_bits} AS item_bits USING (cell)
    OFFSET 0
)
WHERE ends != 0

-- name: all_matches
-- The same for every item that occurs in a slot, without a list of candidates.
SELECT (anchor::BIGINT << 31) + item AS key, weight, block, flag
FROM {slots} AS slots JOIN {item_bits} AS item_bits USING (word)
WHERE slots.bits & item_bits.bits != 0

-- name: count_words
-- Reads matches in histories of one word; gives the count of each extension.
SELECT key, sum(weight)::BIGINT AS n FROM {matches} GROUP BY key

-- name: count_histories
-- The same where a history may match in several words. Collecting the histories' flags keeps the
-- hash table far smaller than count(DISTINCT) would.
SELECT key, sum(sign(block) * bit_count(found))::BIGINT AS n
FROM (SELECT key, block, bit_or(flag) AS found FROM {matches} GROUP BY key, block)
GROUP BY key

-- name: count_tails
-- Reads the slots in histories that have a head; gives, for some candidates or for every extension,
-- the histories in which it ends in the tail but never in the head. Both its anchor and its item
-- must reach the tail.
WITH placed AS NOT MATERIALIZED (SELECT * FROM {slots} JOIN {tails} USING (word)),
items AS (SELECT * FROM {item_bits} JOIN {tails} USING (word)),
matches AS (
    SELECT (anchor::BIGINT << 31) + item AS key, block, flag, placed.bits & items.bits AS ends, items.tail
    FROM (FROM placed SEMI JOIN (FROM placed WHERE bits & tail != 0) USING (anchor, history) OFFSET 0) AS placed
    JOIN (FROM items SEMI JOIN (FROM items WHERE bits & tail != 0) USING (item, history)) AS items USING (word)
    WHERE ends != 0
)
SELECT key, sum(sign(block) * bit_count(anywhere & ~in_head))::BIGINT AS n
FROM (
    SELECT
        id AS key, -- if candidates
        key, -- unless candidates
        block, bit_or(flag) AS anywhere, bit_or(flag * sign(ends & ~tail)) AS in_head
    FROM (FROM matches {streamed})
    JOIN (SELECT id, (anchor::BIGINT << 31) + item AS key FROM {candidates}) USING (key) -- if candidates
    GROUP BY ALL
)
GROUP BY key

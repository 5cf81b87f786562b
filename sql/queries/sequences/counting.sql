-- Counting sequences in one batch of histories. `counting.py` explains anchors and slots.
-- An anchor is 2 * id for adding an item to the last step of sequence `id`, and 2 * id + 1 for
-- starting a new step after it.

-- name: anchors
-- Reads the tree and some anchors; gives those and their ancestors, down to sequences of `size`
-- items. Each comes with the anchor and the item that its own sequence was made from.
WITH RECURSIVE needed (anchor) AS (
    SELECT DISTINCT anchor FROM {anchors}
    UNION
    SELECT tree.anchor FROM needed JOIN {tree} AS tree ON id = needed.anchor // 2 AND size > {size}
)
SELECT
    needed.anchor, tree.anchor AS parent, item, size,
    steps + needed.anchor % 2 < {max_steps} AS keeps_deadline
FROM needed JOIN {tree} AS tree ON id = needed.anchor // 2

-- name: first_ends
-- Reads the anchors of single items; gives the baskets that have the item, by deadline.
SELECT anchor, keeps_deadline, word, deadline, starts.bits & item_bits.bits AS bits
FROM {item_bits} AS item_bits JOIN {anchors} USING (item) JOIN {starts} AS starts USING (word)
WHERE starts.bits & item_bits.bits != 0

-- name: ends
-- Reads anchors and their parents' slots; gives the baskets in which each anchor's sequence ends.
SELECT anchor, keeps_deadline, word, deadline, tried.bits & item_bits.bits AS bits
FROM (
    SELECT anchors.anchor, keeps_deadline, item, word, deadline, bits
    FROM {slots} AS slots JOIN {anchors} AS anchors ON parent = slots.anchor
    OFFSET 0
) AS tried
JOIN {item_bits} AS item_bits USING (word, item)
WHERE tried.bits & item_bits.bits != 0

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
WITH own_word AS (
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
all_words AS (
    SELECT *, unnest(range(word, greatest(word, until // 63) + 1)) AS reached FROM own_word
)
SELECT
    anchor,
    reached::INTEGER AS word,
    kept_deadline AS deadline,
    bit_or(if(reached = all_words.word, bits, {all_bits} >> greatest(63 * reached + 62 - until, 0))) AS bits
FROM all_words
GROUP BY anchor, reached, kept_deadline

-- name: unlimited_slots
-- The same for histories of one word, when a step may be anywhere after the one before.
SELECT anchor, word, 0 AS deadline, if(anchor % 2 = 1, xor(bits, -bits), bits) AS bits FROM {ends}

-- name: merged_slots
-- Reads slots; gives one row for each anchor and word, since a count needs no deadline.
SELECT anchor, word, bit_or(bits) AS bits FROM {slots} GROUP BY anchor, word

-- name: candidate_matches
-- Reads slots and candidates; gives the words in which each candidate occurs.
SELECT anchor, item, history, weight
FROM (SELECT anchor, item, word, bits FROM {slots} JOIN {candidates} USING (anchor) OFFSET 0) AS tried
JOIN {item_bits} AS item_bits USING (word, item)
WHERE tried.bits & item_bits.bits != 0

-- name: all_matches
-- The same for every item that occurs in a slot, without a list of candidates.
SELECT anchor, item, history, weight
FROM {slots} AS slots JOIN {item_bits} AS item_bits USING (word)
WHERE slots.bits & item_bits.bits != 0

-- name: count_words
-- Reads matches in histories of one word; gives the count of each (anchor, item).
SELECT anchor, item, sum(weight)::BIGINT AS n FROM {matches} GROUP BY anchor, item

-- name: count_histories
-- The same where a history may match in several words. One bit stands for each history, which
-- keeps the hash table far smaller than count(DISTINCT history) would.
SELECT anchor, item, sum(weight * bit_count(found)::INTEGER)::BIGINT AS n
FROM (
    SELECT anchor, item, weight, bit_or(1::BIGINT << (history % 63)) AS found
    FROM {matches}
    GROUP BY anchor, item, weight, history // 63
)
GROUP BY anchor, item

-- name: no_counts
SELECT 0 AS anchor, 0 AS item, 0::BIGINT AS n LIMIT 0

-- name: total
SELECT anchor, item, sum(n)::BIGINT AS n FROM {counts} GROUP BY anchor, item

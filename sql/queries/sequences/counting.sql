-- Counting sequences in one batch of histories. `slots.py` explains anchors and slots.
-- An anchor is 2 * id for adding an item to the last step of sequence `id`, and 2 * id + 1 for
-- starting a new step after it.

-- name: anchors
-- Reads the tree and some anchors; gives those and their ancestors, down to sequences of `size`
-- items. Each comes with the anchor and the item that its own sequence was made from.
WITH RECURSIVE needed (anchor, precedes_new_step) AS (
    SELECT DISTINCT anchor, false FROM {anchors}
    UNION
    SELECT tree.anchor, precedes_new_step OR needed.anchor % 2 = 1
    FROM needed JOIN {tree} AS tree ON id = needed.anchor // 2 AND size > {size}
)
SELECT
    needed.anchor, tree.anchor AS parent, item, size, precedes_new_step,
    steps + needed.anchor % 2 < {max_steps} AS keeps_deadline
FROM (SELECT anchor, bool_or(precedes_new_step) AS precedes_new_step FROM needed GROUP BY anchor) AS needed
JOIN {tree} AS tree ON id = needed.anchor // 2 AND size >= {size}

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
        OFFSET 0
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

-- name: no_counts
SELECT 0::BIGINT AS extension, 0::BIGINT AS n LIMIT 0

-- name: total
-- Reads the counts of all batches; adds them up.
SELECT (extension >> 31)::INTEGER AS anchor, (extension & 2147483647)::INTEGER AS item, sum(n)::BIGINT AS n
FROM {counts}
GROUP BY extension

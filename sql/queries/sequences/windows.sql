-- Deriving slots under `within` from windows, which `windows.py` explains.

-- name: shifted_bits
-- Reads the items' bitmaps and the deadlines; gives each bitmap once for each distance d. In the
-- column `back_d`, a basket's bit says that the item is d baskets before it, and within the limit.
-- Bits that a shift moves out of a word go to the next.
WITH reaching AS (SELECT word, {reaches} FROM {starts} GROUP BY word),
both_words AS (SELECT *, unnest([false, true]) AS is_next FROM {item_bits} JOIN reaching USING (word))
SELECT word + is_next::INTEGER AS word, item, cell + is_next::INTEGER * {item_ids} AS cell, {shifts}
FROM both_words
WHERE NOT is_next OR bits >> (63 - {span}) != 0
GROUP BY 1, 2, 3
ORDER BY 3

-- name: reach
-- A column of `reaching`: the baskets whose deadline is at least d baskets later.
bit_or(bits & ({all_bits} >> least(greatest(63 * word::BIGINT + 62 + {d} - deadline, 0), 63))) AS reach_{d}

-- name: shift
bit_or(if(is_next, (bits & reach_{d}) >> (63 - {d}), (bits & reach_{d} & ({all_bits} >> {d})) << {d})) AS back_{d}

-- name: chosen
-- Reads anchors; gives those of one kind, either `all` of them or those that precede a new step.
SELECT * FROM {anchors} WHERE anchor % 2 = {kind}::INTEGER AND ({all} OR precedes_new_step)

-- name: first_windows
-- Reads the anchors of single items, and the shifted bitmaps; gives their slots at some distances.
SELECT *
FROM (SELECT anchor, word, {slots} FROM {shifted} JOIN {anchors} USING (item) OFFSET 0)
WHERE greatest(*COLUMNS('slot_')) != 0

-- name: windows
-- The same for longer sequences, from the windows of the anchors' parents.
SELECT *
FROM (
    SELECT anchor, word, {slots}
    FROM (
        SELECT anchors.anchor, word::BIGINT * {item_ids} + item AS cell, parents.* EXCLUDE (anchor, word)
        FROM {parents} AS parents JOIN {anchors} AS anchors ON parent = parents.anchor
        {streamed}
    )
    JOIN {shifted} USING (cell)
    OFFSET 0
)
WHERE greatest(*COLUMNS('slot_')) != 0

-- name: nearest_slots
-- Reads the windows of new steps, and the ends of the same step; gives the slots at distance 0.
SELECT anchor, word, 0 AS deadline, slot_0 AS bits FROM {new_step}
UNION ALL
SELECT anchor, word, 0, bit_or(bits) FROM {same_step} GROUP BY anchor, word -- if is_first
SELECT anchor, word, 0, bits FROM {same_step} -- unless is_first

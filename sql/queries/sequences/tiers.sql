-- Upper bounds that assume that every heavy customer supports a sequence. See `tiers.py`.

-- name: heavy_length
-- Reads histories and thresholds; gives the least number of baskets that few enough customers
-- reach, if they have enough of the lines.
SELECT min(baskets)
FROM (
    SELECT baskets, sum(count(*)) OVER longer AS customers, sum(sum(lines)) OVER longer AS lines
    FROM {customers}
    GROUP BY baskets
    WINDOW longer AS (ORDER BY baskets DESC)
)
WHERE customers <= {per_threshold} * (SELECT sum(n) FROM {thresholds})
    AND lines >= greatest({least_lines}, {least_share} * (SELECT sum(lines) FROM {customers}))

-- name: assumed
-- Reads the heavy histories; gives their net number in each segment.
SELECT segment, sum(weight)::BIGINT AS assumed FROM {customers} GROUP BY segment

-- name: bounded
-- Reads rows for the tree and their counts among light customers; gives the rows with their bounds.
SELECT sequences.* REPLACE (
    coalesce(counts.n, 0)
    + coalesce(assumed, 0) -- if heavy
    AS n
    , false AS is_exact -- if heavy
)
FROM {sequences} AS sequences
LEFT JOIN {counts} AS counts USING (id)
LEFT JOIN {heavy} USING (segment) -- if heavy

-- name: due
SELECT id, anchor, item, size, segment FROM {tree} WHERE size = {size} AND NOT is_exact AND n >= {threshold}

-- name: settle
-- Reads sequences and their counts among heavy customers; puts those in place of the assumption.
UPDATE {tree} AS tree
SET n = tree.n + found.change, is_exact = true
FROM (
    SELECT id, coalesce(n, 0) - coalesce(assumed, 0) AS change
    FROM {due} LEFT JOIN {counts} USING (id) LEFT JOIN {heavy} USING (segment)
) AS found
WHERE found.id = tree.id

-- name: exact
SELECT id, anchor, item, size FROM {tree} WHERE size > 2 AND is_exact

-- name: assumed_counts
-- Reads the tree and the change in the number of heavy customers; gives that for each bound.
SELECT id, assumed AS n FROM {tree} JOIN {heavy} USING (segment) WHERE NOT is_exact

-- name: sum
SELECT id, sum(n)::BIGINT AS n FROM {counts} GROUP BY id

-- Upper bounds that assume that all customers in a sequence's `tiers_left` support it.

-- name: lengths
-- Reads histories and thresholds. For each percentage of the threshold, gives the least number of
-- baskets that no more customers than that reach, if they have enough of the lines.
SELECT DISTINCT min(baskets) AS length
FROM (
    SELECT baskets, sum(count(*)) OVER longer AS customers, sum(sum(lines)) OVER longer AS lines
    FROM {customers}
    GROUP BY baskets
    WINDOW longer AS (ORDER BY baskets DESC)
), unnest({percents}) AS percents (percent)
WHERE 100 * customers <= percent * (SELECT sum(n) FROM {thresholds})
    AND lines >= greatest({least_lines}, {least_share} * (SELECT sum(lines) FROM {customers}))
GROUP BY percent
ORDER BY length ASC

-- name: sizes
-- Reads the histories of one tier; gives their net number in each segment.
SELECT segment, sum(weight)::BIGINT AS assumed FROM {customers} GROUP BY segment

-- name: bounded
-- Reads rows for the tree, their counts in the first tier, and the sizes of any later tiers; gives
-- the rows with their bounds.
SELECT sequences.* REPLACE (
    {left} AS tiers_left,
    coalesce(assumed, 0) + -- if sizes
    coalesce(counts.n, 0) AS n
)
FROM {sequences} AS sequences
LEFT JOIN {counts} AS counts USING (id)
LEFT JOIN (SELECT segment, sum(assumed) AS assumed FROM {sizes} GROUP BY segment) USING (segment) -- if sizes

-- name: due
SELECT id, anchor, item, size, segment FROM {tree} WHERE size = {size} AND tiers_left = {left} AND n >= {threshold}

-- name: settle
-- Reads sequences and their counts in one tier; puts those in place of the tier's size.
UPDATE {tree} AS tree
SET n = tree.n + found.change, tiers_left = tiers_left - 1
FROM (
    SELECT id, coalesce(n, 0) - coalesce(assumed, 0) AS change
    FROM {due} LEFT JOIN {counts} USING (id) LEFT JOIN {sizes} USING (segment)
) AS found
WHERE found.id = tree.id

-- name: counted
SELECT id, anchor, item, size FROM {tree} WHERE size > 2 AND tiers_left < {left}

-- name: assumed
-- Reads the tree and the change in a tier's size; gives that for each sequence not counted there.
SELECT id, assumed AS n FROM {tree} JOIN {sizes} USING (segment) WHERE tiers_left >= {left}

-- name: sum
SELECT id, sum(n)::BIGINT AS n FROM {counts} GROUP BY id

-- Adding up over the baskets that contain each of some sets. `mining/measures/sums.py` explains the
-- method. `strata` is a list of columns that ends in a comma, or is empty.

-- name: prefix_tree
-- Reads sets; gives a node for each way that one begins. An `edge` is the parent's node and the last
-- item in one number. A node that is a whole set has its key, and `below` lists the items that follow.
WITH nodes AS MATERIALIZED (
    SELECT
        row_number() OVER ()::INTEGER AS node,
        items[:size] AS prefix,
        max(key) FILTER (size = len(items)) AS key,
        list_distinct(flatten(list(items[size + 1:]))) AS below
    FROM (SELECT key, items, unnest(range(1, len(items) + 1)) AS size FROM {sets})
    GROUP BY prefix
)
SELECT own.node, (coalesce(parent.node, 0)::BIGINT << 32) + own.prefix[-1] AS edge, len(own.prefix) AS size, own.key, own.below
FROM nodes AS own
LEFT JOIN nodes AS parent ON parent.prefix = own.prefix[:-2]

-- name: levels
-- Reads the tree; gives each level's number of nodes, whether it has whole sets, and its highest id.
SELECT count(*), count(key) > 0, max(edge & ((1::BIGINT << 32) - 1)) FROM {tree} GROUP BY size ORDER BY size

-- name: first_items
SELECT edge AS id, true AS value FROM {tree} WHERE size = 1

-- name: entering
-- Reads baskets; gives those that have the first item of a set. `is_first` is a list indexed by id.
SELECT * FROM {baskets} WHERE list_bool_or(list_select({is_first}, items))

-- name: unpriced
-- Reads baskets; gives each with its items as `lines` of no amount.
SELECT {strata} {weight} AS weight, [struct_pack(id := id, amount := 0::TINYINT) FOR id IN items] AS lines
FROM {baskets}

-- name: priced
-- The same with each item's amount. If a basket has several lines of one item, they are added up.
SELECT
    {strata}
    {weight} AS weight,
    CASE
        WHEN len(line_items) = len(items)
        THEN list_transform(line_items, lambda id, line: struct_pack(id := id::INTEGER, amount := coalesce(exact[line], 0)::{type}))
        ELSE [
            struct_pack(
                id := id::INTEGER,
                amount := coalesce(if(
                    list_position(line_items, id) + list_position(reversed, id) > len(line_items),
                    exact[list_position(line_items, id)],
                    list_sum(list_where(exact, [coalesce(other = id, false) FOR other IN line_items]))::{type}
                ), 0)::{type}
            )
            FOR id IN items
        ]
    END AS lines
FROM (SELECT *, amounts::{type}[] AS exact, list_reverse(line_items) AS reversed FROM {baskets})

-- name: start
-- Reads baskets with lines; puts them at the top of the tree, without the items that no set has.
-- A bucket has whole strata, except that the baskets of unknown customers are spread over all.
WITH used AS (SELECT bitstring_agg(edge & ((1::BIGINT << 32) - 1), 0, {highest} + 1) AS mask FROM {tree})
SELECT
    *,
    (hash(
        {strata}
        if(stratum0 IS NULL, lines[1].id, 0),  -- if has_value
        0
    ) % 1024)::SMALLINT AS bucket
FROM (
    SELECT
        * EXCLUDE (mask) REPLACE (list_filter(lines, lambda line: get_bit(mask, least(line.id, {highest} + 1)::INTEGER)::BOOLEAN) AS lines),
        0 AS node,
        0::{type} AS amount
    FROM {baskets}, used
    OFFSET 0
)
WHERE len(lines) > 0
ORDER BY bucket  -- if is_large

-- name: batches
-- Reads baskets in buckets; gives the first and last bucket of each run of about so many lines.
SELECT min(bucket), max(bucket)
FROM (
    SELECT bucket, sum(sum(len(lines))) OVER (ORDER BY bucket)::BIGINT // {lines} AS batch
    FROM {reached}
    GROUP BY bucket
)
GROUP BY batch

-- name: steps
-- Reads baskets at nodes; gives a row for each line, with the edge along which it would go down.
SELECT {strata} weight, lines, (amount + line.amount)::{type} AS amount, (node::BIGINT << 32) + line.id AS edge
FROM (
    SELECT *, unnest(lines) AS line
    FROM {reached}
    WHERE bucket BETWEEN {first} AND {last}  -- if batch
)
{streamed}

-- name: descend
-- Reads steps; gives the baskets that reach the nodes of one level and may go further, with only
-- the lines that the nodes below have. Where ids share a bit of the mask, a few others slip through.
WITH masks AS (
    SELECT edge, node, bitstring_agg(id & {last_bit}, 0, {last_bit}) AS mask
    FROM (SELECT edge, node, unnest(below) AS id FROM {tree} WHERE size = {size})
    GROUP BY edge, node
)
SELECT *
FROM (
    SELECT * EXCLUDE (edge, mask) REPLACE (list_filter(lines, lambda line: get_bit(mask, line.id & {last_bit})::BOOLEAN) AS lines)
    FROM {steps} JOIN masks USING (edge)
    OFFSET 0
)
WHERE len(lines) > 0

-- name: add_up
-- Reads steps; gives the sums of one level's nodes that are whole sets. Weights are 1 or -1.
SELECT
    key,
    {strata}
    sum(weight)::BIGINT AS n,
    sum(if(weight > 0, amount, -amount)) AS value,  -- if has_value
FROM {steps} JOIN (SELECT edge, key FROM {tree} WHERE size = {size} AND key IS NOT NULL) USING (edge)
GROUP BY ALL

-- name: empty_sets
-- Reads baskets with lines, and sets; gives the sums of each segment's empty set, if it is one.
SELECT
    key,
    {strata}
    sum(weight)::BIGINT AS n,
    sum(0::{type}) AS value,  -- if has_value
FROM {baskets} JOIN (SELECT key, segment FROM {sets} WHERE len(items) = 0) USING (segment)
GROUP BY ALL

-- name: across_shards
-- Reads each shard's sums, and adds them up.
SELECT * REPLACE (
    sum(n)::BIGINT AS n
    , sum(value) AS value  -- if has_value
)
FROM {rows}
GROUP BY ALL

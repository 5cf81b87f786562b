-- Measuring sets since their launch. A basket's day is the date of its `start`.

-- name: days
-- Reads baskets; gives their number on each day.
SELECT segment, start::DATE AS day, {total} AS n FROM {baskets} GROUP BY segment, day

-- name: added_days
-- Reads the counts of each day and their change; adds them up.
SELECT segment, day, sum(n)::BIGINT AS n
FROM (FROM {days} UNION ALL FROM {change})
GROUP BY segment, day
HAVING sum(n) > 0

-- name: sizes
-- Reads the days; gives each segment's number of baskets.
SELECT segment, sum(n)::BIGINT AS n FROM {days} GROUP BY segment

-- name: first_days
-- Reads one shard's baskets; gives each item's first day and count.
SELECT id, min(day) AS launch, {total} AS n
FROM (SELECT unnest(items) AS id, start::DATE AS day, {weight} AS weight FROM {baskets})
GROUP BY id

-- name: launches
-- Reads `first_days` of all shards; gives one row for each item.
SELECT id, min(launch) AS launch, sum(n)::BIGINT AS n FROM {shards} GROUP BY id

-- name: thresholds
-- Reads items with their launches, and the days; adds the baskets since then, and the threshold.
WITH since AS (
    SELECT segment, day AS launch, sum(n) OVER (PARTITION BY segment ORDER BY day DESC)::BIGINT AS baskets
    FROM {days}
)
SELECT *, {threshold} AS threshold
FROM {items}
JOIN (SELECT id, segment FROM {classes} WHERE covers IS NOT NULL) USING (id)
JOIN since USING (segment, launch)

-- name: needed
-- Reads items with their thresholds; gives the count at which the sets of each are searched for.
SELECT
    id,
    segment,
    launch,
    greatest({lowered}, {floor}) AS needed  -- if lowered
    greatest(threshold, {floor}) AS needed  -- unless lowered
FROM {launches}

-- name: ordered
-- Reads items and their counts; gives each its `place`, newest first and then rarest first. An item
-- that reaches its own `needed` count can be a root, and has a tier. Tier 0 is searched in all
-- the baskets, so it is narrow: it has the roots that need 80% or more of the highest count.
SELECT
    *,
    row_number() OVER (ORDER BY segment, launch DESC, n, id)::INTEGER AS place,
    CASE
        WHEN n >= needed AND {has_tiers} THEN
            ceil(log({ratio}, 0.8 * max(needed) FILTER (n >= needed) OVER () / needed))::INTEGER
        WHEN n >= needed THEN 0
    END AS tier
FROM {items}
JOIN (SELECT id, n FROM {counts}) USING (id)

-- name: tiers
-- Reads ordered items; gives the tiers that have a root.
SELECT DISTINCT tier FROM {items} WHERE tier IS NOT NULL

-- name: roots
-- Reads ordered items; gives one tier's roots, each with a segment of its own and its threshold `n`.
SELECT id, place AS segment, needed AS n FROM {items} WHERE tier = {tier}

-- name: classes
-- Reads ordered items, and all items' counts in a tier's baskets; gives their classes for its search.
-- A root covers 3, an item that may follow one covers 0, and the others are out.
WITH limits AS (
    SELECT segment, min(place) AS first_place, min(needed) AS lowest
    FROM {items}
    WHERE tier = {tier}
    GROUP BY segment
)
SELECT
    id,
    place AS segment,
    CASE WHEN tier = {tier} THEN 3 WHEN place > first_place AND counts.n >= lowest THEN 0 END::UTINYINT AS covers
FROM {counts} AS counts
LEFT JOIN {items} USING (id)
LEFT JOIN limits USING (segment)

-- name: no_sets
SELECT
    0::UHUGEINT AS key,
    0 AS segment,
    []::INTEGER[] AS items,
    0::SMALLINT AS depth,
    0::UTINYINT AS spare,
    0::BIGINT AS n,
    NULL::DATE AS launch
LIMIT 0

-- name: rooted
-- Reads a tier's sets; gives those that begin with their newest item, in their real segments.
SELECT key, root.segment, items, depth, spare, sets.n, launch
FROM (SELECT *, list_min(list_select({places}, items)) AS first_place FROM (FROM {sets} OFFSET 0)) AS sets
JOIN {items} AS root ON root.id = items[1] AND root.place = first_place

-- name: older_subsets
-- Reads sets with their launches; gives each without its first item, if the others are all older.
SELECT DISTINCT ON (key, launch) *
FROM (
    SELECT xor(key, code) AS key, sets.segment, items[2:] AS items, launch
    FROM (
        SELECT *, list_max(list_select({launch_by_id}, items[2:])) AS next_launch
        FROM (FROM {sets} WHERE {are_needed} OFFSET 0)
    ) AS sets
    JOIN {items} ON id = items[1]
    WHERE next_launch < launch
)

-- name: frequent
-- Reads sets and the items' thresholds; gives the sets that reach their first item's.
SELECT sets.*, launch, baskets
FROM {sets} AS sets
JOIN {launches} ON id = items[1]
WHERE sets.n >= threshold

-- name: side_counts
-- Reads the frequent sets and counted subsets; gives all that can be the side of a rule.
SELECT key, segment, items, n, launch FROM {sets}
UNION ALL
SELECT key, segment, items, n, launch FROM {subsets} WHERE n >= {least}

-- name: distinct_sets
SELECT key, any_value(segment) AS segment, any_value(items) AS items, max(n) AS n FROM {sets} GROUP BY key

-- name: no_counts
-- The table of the parts of sets' counts, before any is counted.
SELECT 0::UHUGEINT AS key, NULL::DATE AS launch, 0::BIGINT AS n LIMIT 0

-- name: cuts
-- Reads sets; gives each distinct launch the number of periods from it on.
SELECT launch, row_number() OVER (ORDER BY launch DESC)::INTEGER AS periods
FROM (SELECT DISTINCT launch FROM {sets})

-- name: periods
-- Reads days and cuts; gives each day its period (0 for the newest), and the ids of the ranges that
-- it lies in. A range ends before the period that is its number, and is as long as its lowest bit.
SELECT
    day,
    period,
    [{last_id} + (((period >> bit) | 1) << bit) FOR bit IN range({bits}) IF (period >> bit) & 1 = 0]::INTEGER[] AS ranges
FROM (
    SELECT day, periods - 1 AS period
    FROM (SELECT DISTINCT day FROM {days})
    ASOF JOIN {cuts} ON day >= launch
)

-- name: item_periods
-- Reads baskets and sets of one item; gives those items' counts in each period.
SELECT id, period, {total} AS n
FROM (
    SELECT unnest(items) AS id, period, {weight} AS weight
    FROM {baskets}
    JOIN {periods} ON day = start::DATE
)
WHERE id IN (SELECT items[1] FROM {sets})
GROUP BY id, period

-- name: item_counts
-- Reads `item_periods`; gives each set of one item its count since its launch.
SELECT key, launch, sum(n) AS n
FROM {sets}
JOIN {cuts} USING (launch)
JOIN {counts} ON id = items[1] AND period < periods
GROUP BY key, launch

-- name: basket_ranges
-- Reads baskets; gives those that can contain a longer set, with their ranges as more items.
SELECT list_concat(items, ranges) AS items, {weight} AS weight
FROM {baskets}
JOIN {periods} ON day = start::DATE
WHERE len(items) > 1

-- name: set_ranges
-- Reads sets; gives each longer one once with each of the ranges that make up its periods.
SELECT key, launch, list_append(items, ({last_id} + ((periods >> bit) << bit))::INTEGER) AS items
FROM {sets}
JOIN {cuts} USING (launch)
JOIN range({bits}) AS _ (bit) ON (periods >> bit) & 1 = 1
WHERE len(items) > 1

-- name: members
-- Reads sets; gives their items in the form that a kernel takes.
SELECT id, 0 AS segment, id::UHUGEINT AS code, 3::UTINYINT AS covers, id AS position
FROM (SELECT DISTINCT unnest(items) AS id FROM {sets})

-- name: with_counts
-- Reads sets and parts of their counts; gives each set its whole count.
SELECT sets.*, coalesce(n, 0) AS n
FROM {sets} AS sets
LEFT JOIN (SELECT key, launch, sum(n)::BIGINT AS n FROM {counts} GROUP BY key, launch) USING (key, launch)

-- name: bounds
-- Reads the items of a view that was just mined; gives each a bound on the count of any untracked
-- set of which it is a newest item.
SELECT id, launch, least(n, needed - 1)::BIGINT AS bound
FROM {items}
LEFT JOIN (SELECT id, needed FROM {needed}) USING (id)

-- name: with_item_counts
SELECT launches.*, n FROM {launches} AS launches JOIN {items} USING (id)

-- name: is_any_earlier
-- Reads two tables of items' first days; gives whether any in `found` is before that in `launches`.
SELECT count(*) > 0 FROM {launches} AS own JOIN {found} AS found USING (id) WHERE found.launch < own.launch

-- name: is_any_same
-- Reads the same; gives whether any item has one day in both.
SELECT count(*) > 0 FROM {launches} JOIN {found} USING (id, launch)

-- name: forget_unsold
-- Deletes the launches of the items that are no longer in any basket.
DELETE FROM {launches} WHERE id NOT IN (SELECT id FROM {sold})

-- name: new_items
-- Reads the first days of added baskets; gives the items that are in no older basket.
SELECT id, launch, 0 AS bound FROM {found} ANTI JOIN {launches} USING (id)

-- name: add_counts
UPDATE {subsets} AS subsets
SET n = subsets.n + counts.n
FROM {counts} AS counts
WHERE counts.key = subsets.key AND counts.launch = subsets.launch AND counts.n != 0

-- name: needed_in_open_partition
-- Reads items with their thresholds and bounds; gives those that can be in a frequent set, each with
-- the count that its untracked sets need in the open partition. It is NULL if they cannot be frequent.
SELECT id, segment, launch, CASE WHEN n >= threshold THEN threshold - bound END AS needed
FROM {launches}
WHERE n >= {floor}

-- name: to_verify
-- Reads untracked sets and their older subsets; gives them all, less the subsets that are known.
SELECT * EXCLUDE (n) FROM {sets}
UNION ALL BY NAME
SELECT * FROM {subsets} ANTI JOIN {known} USING (key, launch)

-- name: baskets_since
-- Reads baskets; gives those from a day on.
SELECT segment, items, start FROM {baskets} WHERE start >= {day}::DATE

-- name: verified_sets
-- Reads `to_verify` with its counts; gives the sets that occur. Unlike the subsets, they have a depth.
SELECT * FROM {counted} WHERE depth IS NOT NULL AND n > 0

-- name: verified_subsets
-- Reads the same; gives the older subsets that occur.
SELECT * EXCLUDE (depth, spare) FROM {counted} WHERE depth IS NULL AND n > 0

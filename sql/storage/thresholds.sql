-- A row for each segment of a view: its baskets, its support threshold and its ceilings.
--
--   baskets       the number of baskets
--   threshold     the support threshold, as a count
--   ceiling       no untracked set has a higher count
--   far_ceiling   under ICAP, no set on the far border has a higher count
--   open_baskets  the number of baskets in the open partition
--   newest        the time of the newest basket
--
-- These columns exist only during a refresh:
--
--   gain          the increment has raised no set's count by more than this
--   closed        the sum of the closed partitions' bounds
--   changed       the number of baskets added or removed
--   is_changed    whether the baskets or the threshold have changed

-- name: first
-- Reads each segment's baskets, threshold and newest time; gives the rows of a view just mined.
SELECT
    segment,
    baskets::BIGINT AS baskets,
    {threshold}::BIGINT AS threshold,
    0::BIGINT AS ceiling,
    0::BIGINT AS far_ceiling,
    0::BIGINT AS open_baskets,
    newest::BIGINT AS newest,
    0::BIGINT AS gain,
    0::BIGINT AS closed,
    0::BIGINT AS changed,
    true AS is_changed
FROM {sizes}

-- name: after
-- Reads the stored rows, an increment and the closed partitions; gives the rows that a refresh
-- starts from.
SELECT
    segment,
    baskets,
    {threshold}::BIGINT AS threshold,
    least(ceiling, baskets) AS ceiling,
    far_ceiling,
    open_baskets,
    newest,
    gain,
    least(closed, baskets) AS closed,
    changed,
    is_changed OR {threshold} IS DISTINCT FROM old_threshold AS is_changed
FROM (
    SELECT
        segment,
        sum(baskets)::BIGINT AS baskets,
        max(old_baskets) AS old_baskets,
        max(threshold) AS old_threshold,
        coalesce(max(ceiling), 0) AS ceiling,
        coalesce(max(far_ceiling), 0) AS far_ceiling,
        coalesce(max(open_baskets), 0) AS open_baskets,
        max(newest) AS newest,
        coalesce(max(gain), 0) AS gain,
        coalesce(sum(bound), 0)::BIGINT AS closed,
        coalesce(sum(changed), 0)::BIGINT AS changed,
        coalesce(max(changed), 0) > 0 AS is_changed
    FROM (
        SELECT *, baskets AS old_baskets FROM {stored}
        UNION ALL BY NAME
        SELECT segment, added - removed AS baskets, added + removed AS changed, newest FROM {totals}
        UNION ALL BY NAME
        SELECT segment, gain FROM {items}
        UNION ALL BY NAME
        SELECT segment, bound FROM {closed}
    )
    GROUP BY segment
)

-- name: stored
-- Reads the rows; gives the columns that are kept between refreshes.
SELECT * EXCLUDE (gain, closed, changed, is_changed) FROM {rows}

-- name: as_partitions
SELECT segment, ceiling AS bound, newest FROM {rows}

-- name: summary
-- Reads the rows; gives the fields of `ThresholdSummary`, in order.
SELECT
    coalesce(sum(baskets), 0),
    count(*) FILTER (baskets > 0),
    count(*) FILTER (is_changed),
    coalesce(min(threshold) FILTER (baskets > 0), min(threshold), 1),
    coalesce(arg_min(threshold, threshold - ceiling), 1),
    coalesce(arg_min(ceiling, threshold - ceiling), 0),
    coalesce(min(threshold - closed), 1),
    coalesce(sum(open_baskets), 0),
    coalesce(bool_and(far_ceiling + 2 * gain < threshold), true),
    coalesce(bool_or(ceiling + gain >= threshold), false),
    [coalesce(min(baskets), 0), coalesce(max(baskets), 0)],
    [coalesce(min(threshold), 1), coalesce(max(threshold), 1)]
FROM {rows}

-- name: to_mine
-- Gives the segments whose open partition must be mined: the count `n` to mine it at, and whether
-- it then `closes`. If it stays open, the search skips items with an overall count below
-- `least_item_count`, because no set that contains one can be frequent yet.
SELECT
    segment,
    closes,
    if(closes, own_tracking, margin) AS n,
    if(closes, 0, threshold) AS least_item_count
FROM (
    SELECT
        *,
        threshold - closed AS margin,
        ceil(tracking * open_baskets / baskets)::BIGINT AS own_tracking,
        open_baskets >= {closing_share} * baskets
            AND own_tracking BETWEEN {least_closing_count} AND margin AS closes
    FROM (SELECT *, {tracking} AS tracking FROM {rows} WHERE ceiling >= threshold)
)

-- name: each_number
-- Reads a number `n` for some segments; gives one for every segment, which is 0 by default.
SELECT segment AS numbered, coalesce(n, 0) AS n FROM {rows} LEFT JOIN {numbers} USING (segment)

-- name: only_number
-- The same for a view that has a single segment. The updates below read one of these two.
SELECT coalesce(max(n), 0) AS n FROM {numbers}

-- name: set_thresholds
UPDATE {rows} SET threshold = n FROM {numbers} WHERE {among}

-- name: set_ceilings
UPDATE {rows} SET ceiling = n FROM {numbers} WHERE {among}

-- name: set_far_ceilings
UPDATE {rows} SET far_ceiling = n, open_baskets = 0 FROM {numbers} WHERE {among}

-- name: defer_far_border
-- Reads the highest count on the near border. The far border has not been counted, so assume that
-- its counts rose as much as they could.
UPDATE {rows}
SET
    ceiling = greatest(n, far_ceiling + gain),
    far_ceiling = far_ceiling + gain,
    open_baskets = open_baskets + changed
FROM {numbers}
WHERE {among}

-- name: bound_by_partitions
-- Reads the open partition's size. An untracked set's count has risen by at most `gain`, and is at
-- most the closed partitions' bounds plus that size.
UPDATE {rows}
SET ceiling = least(ceiling + gain, closed + n, {known}), open_baskets = n
FROM {numbers}
WHERE {among}

-- name: bound_by_mining
-- Reads the count at which the open partition was mined. A set that was not found is below it there.
UPDATE {rows}
SET
    ceiling = closed + n - 1,
    open_baskets = if(segment IN (SELECT segment FROM {mined} WHERE closes), 0, open_baskets)
FROM {numbers}
WHERE {among}

-- A row for each segment of a view: its baskets, its support threshold and its ceilings.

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
-- starts from. No set's count has risen by more than `gain`.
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

-- name: summary
-- Reads the rows; gives what `ThresholdSummary` has, in its order.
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
-- Gives the segments whose open partition must be mined: at what count `n`, and whether it closes.
-- While it stays open, sets with an item that is infrequent overall can wait.
SELECT
    segment,
    closes,
    if(closes, own_tracking, room) AS n,
    if(closes, 0, threshold) AS least_item_count
FROM (
    SELECT
        *,
        threshold - closed AS room,
        ceil(tracking * open_baskets / baskets)::BIGINT AS own_tracking,
        open_baskets >= {closing_share} * baskets
            AND own_tracking BETWEEN {least_closing_count} AND room AS closes
    FROM (SELECT *, {tracking} AS tracking FROM {rows} WHERE ceiling >= threshold)
)

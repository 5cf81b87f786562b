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
    is_changed OR {threshold} IS DISTINCT FROM old_threshold AS is_changed
FROM (
    SELECT
        segment,
        (coalesce(old.baskets, 0) + coalesce(added - removed, 0))::BIGINT AS baskets,
        old.baskets AS old_baskets,
        old.threshold AS old_threshold,
        coalesce(ceiling, 0) AS ceiling,
        coalesce(far_ceiling, 0) AS far_ceiling,
        coalesce(open_baskets, 0) AS open_baskets,
        greatest(old.newest, new.newest) AS newest,
        coalesce(gain, 0) AS gain,
        coalesce(closed, 0)::BIGINT AS closed,
        coalesce(added + removed, 0) > 0 AS is_changed
    FROM {stored} AS old
    FULL JOIN (
        SELECT segment, sum(added) AS added, sum(removed) AS removed, max(newest) AS newest
        FROM {totals}
        GROUP BY segment
    ) AS new USING (segment)
    LEFT JOIN (SELECT segment, max(gain) AS gain FROM {items} GROUP BY segment) USING (segment)
    LEFT JOIN (SELECT segment, sum(bound) AS closed FROM {closed} GROUP BY segment) USING (segment)
)

-- name: summary
-- Reads the rows; gives what `Outlook` has, in its order.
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
    [coalesce(min(baskets), 0), coalesce(max(baskets), 0)],
    [coalesce(min(threshold), 1), coalesce(max(threshold), 1)]
FROM {rows}

-- name: set
-- Sets a column from each segment's number `n`, which is 0 where there is none.
UPDATE {rows} AS own
SET {column} = {value}
FROM (SELECT segment, coalesce(n, 0) AS n FROM {rows} LEFT JOIN {numbers} USING (segment)) AS numbers
WHERE own.segment = numbers.segment AND own.segment IN (SELECT segment FROM {rows} WHERE {among})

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

-- Finding the few baskets whose derived baskets can differ after a change. Those are *affected*,
-- and the baskets that they are derived from are *needed*.

-- name: moved_cutoffs
-- Reads the cutoffs before and after; gives those that differ. The baskets that start between the
-- two have become old enough to count, or have ceased to be.
SELECT segment, least(old.cutoff, new.cutoff) AS low, greatest(old.cutoff, new.cutoff) AS high
FROM {old} AS old JOIN {new} AS new USING (segment)
WHERE old.cutoff != new.cutoff

-- name: with_moved
-- Reads all fragments, the changed ones and the moved cutoffs; gives the changed fragments, and
-- those of the baskets that a cutoff may have passed.
SELECT tid, customer, ts FROM {changed}
UNION ALL
SELECT tid, customer, ts
FROM {fragments}
WHERE tid IN (
    SELECT tid FROM {fragments} WHERE ts > (SELECT min(low) FROM {moved}) AND ts <= (SELECT max(high) FROM {moved})
)

-- name: of_customers
-- Reads all fragments and the changed ones; gives those of the changed baskets, and of their
-- customers' other baskets that are recent enough.
SELECT *
FROM {fragments}
WHERE tid IN (
    SELECT tid FROM {fragments} WHERE customer IN (SELECT customer FROM {changed}) AND {is_recent}
    UNION ALL
    SELECT tid FROM {changed}
)

-- name: is_recent
-- A condition on a fragment: its basket may start within the time before a changed one. The time is
-- taken twice, as months and days vary in length. A fragment without a time may name the customer.
(ts >= (SELECT min(ts) - {within} - {within} FROM {changed} WHERE isfinite(ts)) OR ts IS NULL)

-- name: timeline
-- Reads the customers' baskets as they are, and the changed ones as they were; gives them together.
SELECT tid, segment, customer, start, tid IN (SELECT tid FROM {changed}) AS is_changed FROM {after} WHERE isfinite(start)
UNION ALL
SELECT tid, segment, customer, start, true FROM {before} WHERE isfinite(start)

-- name: affected_next
-- Reads the timeline; gives the needed baskets. A changed basket affects the one before it, and for
-- first purchases all later ones too.
SELECT
    tid,
    segment,
    is_changed OR lead(is_changed, 1, false) OVER visits OR {first_time} AND bool_or(is_changed) OVER visits AS is_affected
FROM {timeline}
WINDOW visits AS (PARTITION BY segment, customer ORDER BY {order} ROWS UNBOUNDED PRECEDING)
QUALIFY is_affected OR lag(is_changed) OVER visits

-- name: affected_within
-- The same with `within`. A changed basket affects those that are at most so long before it, if they
-- are old enough to count. For first purchases, everything from an affected basket on is needed.
WITH marked AS (
    SELECT
        tid,
        segment,
        customer,
        start,
        start <= latest AND (
            bool_or(is_changed) OVER (visits RANGE BETWEEN CURRENT ROW AND {within} FOLLOWING)
            OR {first_time} AND bool_or(is_changed) OVER (visits RANGE UNBOUNDED PRECEDING)
            OR coalesce(start > low AND start <= high, false)
        ) AS is_affected
    FROM {timeline}
    LEFT JOIN {moved} USING (segment)
    JOIN (SELECT segment, max(cutoff) AS latest FROM (FROM {old} UNION ALL FROM {new}) GROUP BY segment) USING (segment)
    WINDOW visits AS (PARTITION BY segment, customer ORDER BY start ASC)
)
SELECT tid, segment, is_affected
FROM marked
WINDOW visits AS (PARTITION BY segment, customer ORDER BY start ASC RANGE UNBOUNDED PRECEDING)
QUALIFY start <= max(start) FILTER (is_affected) OVER visits + {within}
    OR {first_time} AND bool_or(is_affected) OVER visits

-- name: needed
-- Reads all fragments; gives those of the needed baskets.
SELECT * FROM {fragments} WHERE tid IN (SELECT tid FROM {needed})

-- name: among
-- Reads baskets; gives those that are among some others.
SELECT * FROM {baskets} SEMI JOIN {chosen} USING (tid, segment)

-- name: earlier
-- Reads the customers' baskets; gives those that are not needed, and so precede all that are.
SELECT * FROM {baskets} ANTI JOIN {needed} USING (tid, segment) WHERE isfinite(start)

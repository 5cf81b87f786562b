-- Finding the few baskets whose derived baskets can differ after a change. Those are *affected*,
-- and the baskets that they are derived from are *needed*.

-- name: changed
-- Reads the changed baskets as they were and as they are; gives both, if they have a time.
SELECT tid, segment, customer, start FROM {before} WHERE isfinite(start)
UNION
SELECT tid, segment, customer, start FROM {after} WHERE isfinite(start)

-- name: moved_cutoffs
-- Reads each segment's cutoff before and after; gives the two in order. The baskets that start
-- between them have become old enough to count, or have ceased to be.
SELECT segment, least(old.cutoff, new.cutoff) AS low, greatest(old.cutoff, new.cutoff) AS high
FROM {old} AS old FULL JOIN {new} AS new USING (segment)

-- name: near_next
-- Reads the changed baskets and the derived ones; gives the tids that may be needed. They begin with
-- each customer's last derived basket before the change. A fragment without a time may name the customer.
WITH firsts AS (SELECT segment, customer, min(start) AS first FROM {changed} GROUP BY ALL),
bounds AS (
    SELECT customer, max(start) FILTER (start < first) AS since
    FROM firsts LEFT JOIN {derived} USING (segment, customer)
    GROUP BY segment, customer
)
SELECT tid FROM {fragments} JOIN bounds USING (customer) WHERE (ts < since) IS NOT TRUE

-- name: near_within
-- The same with `within`, where the baskets that a cutoff has passed are needed too. The time is
-- subtracted twice, because months and days vary in length.
WITH passed AS (
    SELECT tid
    FROM {fragments}
    WHERE ts > (SELECT min(low) FROM {moved} WHERE low < high) AND ts <= (SELECT max(high) FROM {moved} WHERE low < high)
),
bounds AS (
    SELECT customer, min(start) - {within} - {within} AS since FROM {changed} GROUP BY customer
    UNION ALL
    SELECT DISTINCT customer, (SELECT min(low) FROM {moved} WHERE low < high) FROM {fragments} SEMI JOIN passed USING (tid)
)
SELECT tid FROM {fragments} JOIN bounds USING (customer) WHERE (ts < since) IS NOT TRUE
UNION ALL
SELECT tid FROM passed

-- name: nearby
-- Reads all fragments; gives those of the changed baskets, and of the others that may be needed.
SELECT * FROM {fragments} WHERE tid IN (SELECT tid FROM {nearby} UNION ALL SELECT tid FROM {changed})

-- name: timeline
-- Reads the nearby baskets as they are, and the changed ones; gives them together.
SELECT tid, segment, customer, start, false AS is_changed
FROM {baskets} ANTI JOIN {changed} USING (tid, segment)
WHERE isfinite(start)
UNION ALL
SELECT *, true FROM {changed}

-- name: affected_next
-- Reads the timeline; gives the needed baskets. A changed basket affects the one before it, and for
-- first purchases all later ones too.
SELECT
    tid,
    segment,
    customer,
    is_changed OR lead(is_changed, 1, false) OVER visits
        OR bool_or(is_changed) OVER visits  -- if first_time
        AS is_affected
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
        start <= high AND (
            start > low
            OR bool_or(is_changed) OVER (visits RANGE BETWEEN CURRENT ROW AND {within} FOLLOWING)
            OR bool_or(is_changed) OVER (visits RANGE UNBOUNDED PRECEDING)  -- if first_time
        ) AS is_affected
    FROM {timeline} JOIN {moved} USING (segment)
    WINDOW visits AS (PARTITION BY segment, customer ORDER BY start ASC)
)
SELECT tid, segment, customer, is_affected
FROM marked
WINDOW visits AS (PARTITION BY segment, customer ORDER BY start ASC RANGE UNBOUNDED PRECEDING)
QUALIFY start <= max(start) FILTER (is_affected) OVER visits + {within}
    OR bool_or(is_affected) OVER visits  -- if first_time

-- name: needed
SELECT * FROM {baskets} SEMI JOIN {needed} USING (tid, segment)

-- name: affected
SELECT * FROM {baskets} SEMI JOIN (SELECT * FROM {needed} WHERE is_affected) USING (tid, segment)

-- name: delete_affected
DELETE FROM {baskets} AS own
USING (SELECT DISTINCT tid, segment FROM {needed} WHERE is_affected) AS affected
WHERE own.tid = affected.tid AND own.segment = affected.segment

-- name: bought_earlier
-- Reads the derived baskets; gives the items that the needed baskets' customers bought before those.
-- With first purchases, a customer's baskets that are not needed precede all that are.
SELECT customer, (id + 1) // 2 AS id
FROM (
    SELECT customer, unnest(items) AS id
    FROM {derived} SEMI JOIN {needed} USING (customer) ANTI JOIN {needed} AS needed USING (tid, segment)
)
WHERE id % 2 = 1

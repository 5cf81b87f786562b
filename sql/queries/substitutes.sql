-- Pairs of similar items that share fewer baskets than chance would give.

-- name: singles
-- Reads the dictionary; returns each item as a set of one, whose key is its id.
SELECT id::UHUGEINT AS key, segment, [id::INTEGER] AS items FROM {items}

-- name: sizes
-- Reads the tallies of each segment's empty set; returns the segment's number of baskets.
SELECT segment, sum(n)::BIGINT AS baskets, NULL AS newest
FROM {sums}
JOIN {empty_sets} USING (key)
GROUP BY segment

-- name: candidates
-- Reads items, their info and their counts in each stratum; returns the pairs with one value of
-- `within` that may be expected `least` times. By the Cauchy-Schwarz inequality, a pair's expected
-- count is at most the product of its items' norms. A pair's key holds its two ids.
WITH norms AS (
    SELECT key::INTEGER AS id, sum(n) AS n, sqrt(sum(n * n / baskets)) AS norm
    FROM {strata}
    GROUP BY id
),
eligible AS (
    SELECT id, segment, n, norm, shared
    FROM norms
    JOIN (SELECT id, segment, item FROM {items}) USING (id)
    JOIN (SELECT incdb_item AS item, {within} AS shared FROM {info}) USING (item)
    WHERE id IN (SELECT id FROM {facts} WHERE {is_kept})
),
common AS (
    SELECT * FROM eligible QUALIFY norm * max(norm) OVER (PARTITION BY segment, shared) >= {least}
)
SELECT
    (l.id::UHUGEINT << 32) + r.id::UHUGEINT AS key,
    l.segment,
    [l.id, r.id] AS items,
    l.id::UHUGEINT AS lhs_key,
    r.id::UHUGEINT AS rhs_key,
    l.n AS lhs_n,
    r.n AS rhs_n,
    1 AS lhs_size,
    1 AS rhs_size
FROM common AS l
JOIN common AS r ON l.segment = r.segment AND l.shared = r.shared AND l.id < r.id
WHERE l.norm * r.norm >= {least}
LIMIT {limit}

-- name: counted
-- Reads pairs and their tallies; returns each pair with its count `n`.
SELECT pair.*, coalesce(tally.n, 0)::BIGINT AS n
FROM {pairs} AS pair
LEFT JOIN {sums} AS tally USING (key)

-- name: rare
-- Reads counted pairs; returns those whose lift is at most `max_lift`, allowing for rounding.
SELECT * FROM {pairs} WHERE {max_lift} * expected * (1 + 1e-12) >= n

-- name: lower_tail
-- Reads 2×2 tables; swaps their columns, so that the test for a high count tests for a low one.
SELECT * REPLACE (b AS a, a AS b, d AS c, c AS d) FROM {cells}

-- name: rows
-- Reads tested pairs with ordinals; returns them as users see them, the most significant first.
SELECT {items} AS itemset, n AS count, expected, n / expected AS lift, p AS p_value, {more}
FROM {pairs}
ORDER BY {segment} p ASC, if(p < 1e-290, log_p, 0) ASC, expected DESC, ordinals ASC

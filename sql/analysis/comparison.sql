-- One query's rows in two parts of the baskets, called before and after.
-- An itemset is treated as a rule with no sides: its `lhs_key` and `rhs_key` are NULL.

-- name: keys
-- Reads an answer's rows; returns their keys.
SELECT key, lhs_key, rhs_key
FROM (FROM {rows} UNION ALL BY NAME (SELECT NULL::UHUGEINT AS lhs_key, NULL::UHUGEINT AS rhs_key LIMIT 0))

-- name: either
-- Reads the keys of two answers; returns each row once, with the answers that have it.
SELECT key, lhs_key, rhs_key, bool_or(is_before) AS in_before, bool_or(NOT is_before) AS in_after
FROM (SELECT *, true AS is_before FROM {before} UNION ALL SELECT *, false FROM {after})
GROUP BY key, lhs_key, rhs_key

-- name: sets
-- Reads rows and the sets that each part found; returns the sets behind the rows' keys.
SELECT DISTINCT ON (key) key, segment, items
FROM (SELECT key, segment, items FROM {before} UNION ALL SELECT key, segment, items FROM {after})
WHERE key IN (SELECT unnest([key, lhs_key, rhs_key]) FROM {rows})

-- name: side_sizes
-- Reads rules and their sets; returns the rules with the number of items on each side.
SELECT lhs_key, rhs_key, len(l.items) AS lhs_size, len(r.items) AS rhs_size
FROM {rows}
JOIN {sets} AS l ON l.key = lhs_key
JOIN {sets} AS r ON r.key = rhs_key

-- name: none_expected
SELECT NULL::UHUGEINT AS lhs_key, NULL::UHUGEINT AS rhs_key, NULL::DOUBLE AS expected LIMIT 0

-- name: no_item_changes
SELECT 0 AS id, false AS is_launched LIMIT 0

-- name: cells
-- Reads rows, and their sets' counts in part 0 (before) and part 1 (after). Returns each row with
-- its counts and its 2×2 table: the baskets that have the row (a before, c after), and those that
-- have only its left side (b, d). For an itemset, b and d are all the other baskets.
WITH counted AS (
    SELECT
        key,
        segment,
        coalesce(sum(n) FILTER (part = 0), 0)::BIGINT AS n_before,
        coalesce(sum(n) FILTER (part = 1), 0)::BIGINT AS n_after
    FROM {sets} LEFT JOIN {counts} USING (key)
    GROUP BY key, segment
),
changed AS (
    SELECT key, if(bool_or(is_launched), 'launched', 'withdrawn') AS on_sale
    FROM (SELECT key, unnest(items) AS id FROM {sets}) JOIN {item_changes} USING (id)
    GROUP BY key
)
SELECT
    either.*,
    s.segment,
    coalesce(changed.on_sale, 'throughout') AS on_sale,
    s.n_before,
    s.n_after,
    coalesce(size_before.n, 0) AS baskets_before,
    coalesce(size_after.n, 0) AS baskets_after,
    coalesce(l.n_before, baskets_before) AS lhs_before,
    coalesce(l.n_after, baskets_after) AS lhs_after,
    r.n_before AS rhs_before,
    r.n_after AS rhs_after,
    chance_before.expected AS expected_before,
    chance_after.expected AS expected_after,
    s.n_before::DOUBLE AS a,
    lhs_before - a AS b,
    s.n_after::DOUBLE AS c,
    lhs_after - c AS d
FROM {rows} AS either
JOIN counted AS s ON s.key = either.key
LEFT JOIN counted AS l ON l.key = either.lhs_key
LEFT JOIN counted AS r ON r.key = either.rhs_key
LEFT JOIN changed ON changed.key = either.key
LEFT JOIN {sizes_before} AS size_before ON size_before.segment = s.segment
LEFT JOIN {sizes_after} AS size_after ON size_after.segment = s.segment
LEFT JOIN {expected_before} AS chance_before
    ON chance_before.lhs_key = either.lhs_key AND chance_before.rhs_key = either.rhs_key
LEFT JOIN {expected_after} AS chance_after
    ON chance_after.lhs_key = either.lhs_key AND chance_after.rhs_key = either.rhs_key

-- name: changed_items
-- Reads sets and item changes; returns each changed item as a set, with the number of sets it is in.
SELECT id, [id] AS items, is_launched, count(*) AS sets
FROM (SELECT unnest(items) AS id FROM {sets}) JOIN {item_changes} USING (id)
GROUP BY id, is_launched

-- name: range_changes
-- Reads changed items with their ordinals; returns the list of those launched, and of those withdrawn.
SELECT change, list(item ORDER BY sets DESC, item ASC)
FROM (
    SELECT if(is_launched, 'launched', 'withdrawn') AS change, ({items})[1]::VARCHAR AS item, sum(sets) AS sets
    FROM {changed}
    GROUP BY ALL
)
GROUP BY change
ORDER BY change ASC

-- name: q_values
-- Reads rows with a p-value; returns them with the Benjamini–Hochberg `q`.
SELECT *, min(p * tested / place) OVER (ORDER BY place DESC) AS q
FROM (SELECT *, count(*) OVER () AS tested, row_number() OVER (ORDER BY p ASC) AS place FROM {rows})

-- name: rows
-- Reads tested rows and their sets' ordinals; returns the result. `excess` is the later count less
-- what the earlier rate would have given. A p-value that has underflowed is ordered by its logarithm.
SELECT {columns}
FROM (
    SELECT
        tested.*,
        s.ordinals AS itemset_ordinals,
        l.ordinals AS lhs_ordinals,
        r.ordinals AS rhs_ordinals,
        CASE WHEN NOT in_before THEN '{after}' WHEN NOT in_after THEN '{before}' ELSE 'both' END AS found_in,
        n_before AS count_{before},
        n_after AS count_{after},
        n_before / nullif(baskets_before, 0) AS support_{before},
        n_after / nullif(baskets_after, 0) AS support_{after},
        n_before / nullif(lhs_before, 0) AS confidence_{before},
        n_after / nullif(lhs_after, 0) AS confidence_{after},
        if({is_adjusted}, n_before / expected_before,
            a * baskets_before / nullif(lhs_before::DOUBLE * rhs_before, 0)) AS lift_{before},
        if({is_adjusted}, n_after / expected_after,
            c * baskets_after / nullif(lhs_after::DOUBLE * rhs_after, 0)) AS lift_{after},
        (c * b - a * d) / nullif(a + b, 0) AS excess
    FROM {rows} AS tested
    JOIN {sets} AS s ON s.key = tested.key
    LEFT JOIN {sets} AS l ON l.key = lhs_key
    LEFT JOIN {sets} AS r ON r.key = rhs_key
    WHERE q <= {fdr}
    OFFSET 0
) AS compared
ORDER BY
    on_sale != 'throughout' ASC,
    if({is_by_excess}, abs(excess), 0) DESC NULLS LAST,
    {segment_order}
    p ASC,
    if(p < 1e-290, log_p, 0) ASC,
    n_before + n_after DESC,
    lhs_ordinals ASC,
    rhs_ordinals ASC,
    len(itemset_ordinals) ASC,
    itemset_ordinals ASC

-- Searching for the thresholds at which each segment has its `top` most frequent rows.

-- name: highest_counts
-- Reads the segments and the items' counts; returns the count of each segment's most frequent item.
SELECT segment, coalesce(max(counts.n), 1) AS n
FROM (SELECT segment FROM {sizes})
LEFT JOIN (SELECT segment, n FROM {counts} JOIN {items} USING (id)) AS counts USING (segment)
GROUP BY segment

-- name: next_thresholds
-- Reads the thresholds to try, and the `cuts` of the last attempt. A segment with a cut keeps it.
SELECT segment, coalesce(cuts.n, greatest(tried.n, {lowest})) AS n
FROM {tried} AS tried
LEFT JOIN {cuts} AS cuts USING (segment)

-- name: cuts
-- Reads the top rows found at each segment's threshold; returns the count of the segment's last
-- row, or NULL if it has too few rows and its threshold can still fall towards `lowest`.
SELECT segment, CASE WHEN found >= {top} THEN last WHEN n <= {lowest} THEN {lowest} END AS n
FROM (SELECT * FROM {thresholds} WHERE {is_wanted})
LEFT JOIN (SELECT segment, count(*) AS found, min(n) AS last FROM {rows} GROUP BY segment) USING (segment)

-- The baskets that a view gained last, and the sets that were frequent before them.

-- name: added
-- Reads an increment; gives the baskets that it adds.
SELECT
    tid,
    segment, -- if has_segments
FROM {increment}
WHERE weight > 0

-- name: previous
SELECT key, items, n FROM {frequent}

-- name: is_added
-- A condition on a stored fragment: that its basket is among the `added` ones.
tid IN (FROM {added})

-- name: is_added_in_segment
EXISTS (
    FROM (SELECT tid AS added_tid, by_value AS added_by FROM {added} JOIN {segments} USING (segment))
    WHERE added_tid = tid AND added_by IS NOT DISTINCT FROM by_value
)

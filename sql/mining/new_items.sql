-- Reads items' classes and counts; gives their rows in a family, in the order that sets will have.
SELECT
    id,
    md5_number(id::VARCHAR) AS code,
    covers,
    (list_position([3, 1, 2, 0], covers)::BIGINT << 40)
        + {first_position} + row_number() OVER (ORDER BY n, id) AS position,
    coalesce(n, 0)::BIGINT AS n,
    coalesce(NOT {is_gated} AND covers < 3, false) AS expanded,
    pruned_by,
    judged_by
FROM {classes}
LEFT JOIN {counts} USING (id)

-- Reads facts; gives the groups that each item covers, and digests that tell when its facts change.
SELECT
    id,
    CASE WHEN {keep} THEN ({first})::INTEGER + 2 * ({second})::INTEGER END::UTINYINT AS covers,
    md5_number_lower(row({pruned_by})::VARCHAR) AS pruned_by,
    md5_number_lower(row({judged_by})::VARCHAR) AS judged_by
FROM {facts}

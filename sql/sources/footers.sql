-- Reads CSV rows; gives the unfilled ones whose tid is a total, or is words in a file of codes.
-- Where a file has no filled row to show what its tids are like, the row must be mostly blank.
WITH marked AS (
    SELECT incdb_file AS file, {tid} AS words, {is_filled} AS is_filled, {is_sparse} AS is_sparse
    FROM {rows}
    WHERE NOT regexp_full_match({tid}, '\S*\d\S*')
)
SELECT file, words
FROM marked
WHERE NOT is_filled
    AND (
        regexp_matches(words, '(?i)\b(sub)?totals?\b')
        OR file NOT IN (SELECT file FROM marked WHERE is_filled)
        AND (is_sparse OR file IN (SELECT incdb_file FROM {rows} WHERE {is_filled}))
    )

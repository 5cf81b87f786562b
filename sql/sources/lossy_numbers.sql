-- Reads numbers as text; if a DOUBLE would lose digits of one, gives the scale of a DECIMAL for all.
WITH numbers AS (
    SELECT digits, digits::DOUBLE AS rounded, trim(regexp_replace(digits, '\D', '', 'g'), '0') AS kept
    FROM (SELECT {digits} AS digits FROM {values})
)
SELECT least(
    max(length(split_part(digits, '.', 2))), 38 - max(length(split_part(digits, '.', 1)))
)
FROM numbers
HAVING NOT bool_or(contains(lower(digits), 'e')) AND bool_or(
    -- Programs print a DOUBLE with up to 17 digits, and those read back as they were.
    length(kept) > 15 AND (
        length(kept) > 17
        OR NOT starts_with(
            -- DuckDB may evaluate this for every number, even a zero, which has no digits to keep.
            replace(printf('%.' || greatest(length(kept) - 1, 0) || 'e', abs(rounded)), '.', ''), kept
        )
    )
)

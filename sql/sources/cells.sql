-- Reads each line's tid and text cells; gives the distinct cells, the distinct lines with commas
-- between their cells, and whether nearly every basket has just one cell.
WITH lines AS MATERIALIZED (
    SELECT tid, [cell FOR cell IN cells IF trim(cell) != ''] AS filled FROM {lines} WHERE len(filled) > 0
)
SELECT
    (SELECT coalesce(list(DISTINCT cell), []) FROM (SELECT unnest(filled) AS cell FROM lines)),
    coalesce(list(DISTINCT array_to_string(filled, ',')) FILTER (filled[1][1] IN ('[', '(', '{{', 'f')), []),
    coalesce(sum(len(filled)) FILTER (tid IS NOT NULL) <= 1.1 * count(DISTINCT tid), false)
FROM lines

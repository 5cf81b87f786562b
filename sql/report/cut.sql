-- Chooses the rows that a report keeps, from the relation `incdb_report`.

-- name: ranked
-- Returns each row with its tier (its length or rank), its measure, and its place in the order in
-- which rows are kept.
SELECT
    *,
    row_number() OVER (ORDER BY incdb_tier ASC, incdb_measure {direction}, incdb_position ASC) AS incdb_place
FROM (
    SELECT *, {tier} AS incdb_tier, {measure} AS incdb_measure, row_number() OVER () AS incdb_position
    FROM incdb_report
)

-- name: boundary
-- Reads ranked rows. Returns the tier and measure of the last row kept, whether there is a lower
-- tier, and whether the first row left out has the same tier, and the same measure too.
SELECT
    any_value(incdb_tier) FILTER (incdb_place = {most}) AS last_tier,
    any_value(incdb_measure) FILTER (incdb_place = {most}) AS last_measure,
    min(incdb_tier) < last_tier,
    max(incdb_tier) = last_tier,
    any_value(incdb_measure) FILTER (incdb_place > {most}) = last_measure
FROM {ranked}
WHERE incdb_place IN (1, {most}, {most} + 1)

-- name: kept
-- Reads ranked rows; returns those that are kept, as they were.
SELECT * EXCLUDE (incdb_tier, incdb_measure, incdb_position, incdb_place)
FROM {ranked}
WHERE incdb_place <= {most}
ORDER BY incdb_position ASC

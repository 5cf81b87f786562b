-- Reads lines and a dictionary; gives each group of lines its list of distinct item ids.
-- list_distinct is slow, so it is spared the lists in which every id sets a bit of its own.
SELECT
    * EXCLUDE (ids, is_distinct),
    CASE WHEN is_distinct THEN ids ELSE list_distinct(ids) END AS items
FROM (
    SELECT
        {by},
        {tallies}
        list(id) AS ids,
        count(*) = greatest(
            bit_count(bit_or(bit1)), bit_count(bit_or(bit2)), bit_count(bit_or(bit3))
        ) AS is_distinct
    FROM {lines}
    {join} (
        SELECT
            id,
            item,
            1::UBIGINT << (id % 64)::UTINYINT AS bit1,
            1::UBIGINT << (id % 63)::UTINYINT AS bit2,
            1::UBIGINT << (id % 61)::UTINYINT AS bit3
        FROM {dictionary}
    ) USING (item)
    GROUP BY {by}
)

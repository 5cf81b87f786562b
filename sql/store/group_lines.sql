-- Reads lines and a dictionary; gives each group of lines its list of distinct item ids.
-- For a short list, looking each id up in it is twice as fast as list_distinct.
SELECT
    * EXCLUDE (ids),
    CASE
        WHEN len(ids) > 100 THEN list_distinct(ids)
        ELSE list_filter(ids, lambda id, place: list_position(ids, id) = place AND id IS NOT NULL)
    END AS items
FROM (
    SELECT {by}, {tallies} list(id) AS ids
    FROM {lines} {join} (SELECT id, item FROM {dictionary}) USING (item)
    GROUP BY {by}
)

-- Reads JSON records; gives each as it is, and with its numbers in quotes if one is too long for a
-- DOUBLE, to which DuckDB would round it.
SELECT
    json AS original,
    CASE
        WHEN regexp_matches(json, '\d[\d.]{{16}}')
        THEN regexp_replace(json, '"((?:[^"\\]|\\.)*)"|(-?\d[-+\d.eE]*)', '"\1\2"', 'g')::JSON
        ELSE json
    END AS exact
FROM read_json_objects({path}, format = {format}, hive_partitioning = false)

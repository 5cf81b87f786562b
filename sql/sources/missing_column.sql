-- Reads Parquet footers; gives a file that lacks one of the columns, and is not partitioned by it.
SELECT file_name, wanted
FROM (
    SELECT file_name, list(lower(name)) AS present FROM parquet_schema({paths}) GROUP BY file_name
), unnest($columns) AS columns (wanted)
WHERE NOT list_contains(present, lower(wanted))
    AND NOT contains(replace(lower(file_name), '\', '/'), '/' || lower(wanted) || '=')
ORDER BY ALL
LIMIT 1

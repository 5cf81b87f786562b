-- Reads DuckDB's catalog; counts the functions whose result depends on their arguments alone.
SELECT count(*)
FROM (
    SELECT function_name
    FROM duckdb_functions()
    WHERE list_contains($functions, function_name)
        AND function_type IN ('scalar', 'macro')
        AND function_name NOT IN ('age', 'current_localtime', 'current_localtimestamp')
        AND function_name NOT IN ('current_setting', 'getvariable')
    GROUP BY function_name
    HAVING bool_and(stability IS NOT DISTINCT FROM 'CONSISTENT')
)

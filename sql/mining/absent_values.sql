-- Reads the catalog; gives the first few values that no item has, each with the nearest that one has.
WITH present AS (SELECT DISTINCT {column} AS value FROM {catalog} WHERE {column} IS NOT NULL),
absent AS (
    SELECT text
    FROM unnest($texts::VARCHAR[]) AS mentioned (text)
    ANTI JOIN present ON value = TRY_CAST(text AS {type})
    ORDER BY text
    LIMIT {most}
)
SELECT text, first(value::VARCHAR ORDER BY likeness DESC, value) FILTER (likeness > 0.7)
FROM (
    SELECT *, jaro_winkler_similarity(lower(text), lower(value::VARCHAR)) AS likeness
    FROM absent LEFT JOIN present ON true
)
GROUP BY text
ORDER BY text

-- The figures for the notes that come with an answer.

-- name: absent_values
-- Reads the catalog; gives the first few values that no item has, each with the most similar real one.
WITH present AS (SELECT DISTINCT {column} AS value FROM {catalog} WHERE {column} IS NOT NULL),
absent AS (
    SELECT text
    FROM unnest($texts::VARCHAR[]) AS mentioned (text)
    ANTI JOIN present ON value = TRY_CAST(text AS {type})
    ORDER BY text
    LIMIT {most}
)
SELECT text, first(value::VARCHAR ORDER BY similarity DESC, value) FILTER (similarity > 0.7)
FROM (
    SELECT *, jaro_winkler_similarity(lower(text), lower(value::VARCHAR)) AS similarity
    FROM absent LEFT JOIN present ON true
)
GROUP BY text
ORDER BY text

-- name: huge_baskets
-- Reads a histogram of baskets; gives the lowest round size, if any, above which at most a
-- twentieth of them make most of the pairs, and their shares of the baskets and of the pairs.
WITH histogram AS (
    SELECT size, n AS baskets, n * (size::DOUBLE * (size - 1)) AS pairs FROM {sizes}
)
SELECT
    cut,
    sum(baskets) FILTER (size > cut) / coalesce({baskets}, sum(baskets)) AS of_baskets,
    sum(pairs) FILTER (size > cut) / sum(pairs) AS of_pairs
FROM histogram, (SELECT {huge} * unnest([1, 2, 4, 10, 20, 40, 100, 200]) AS cut)
GROUP BY cut
HAVING of_baskets <= 0.05 AND of_pairs > 0.5
ORDER BY cut
LIMIT 1

-- name: multi_day_baskets
-- Reads lines or fragments. Of the baskets in the first `sample` rows, gives the number that have a
-- time, and the number whose lines have more than one date.
SELECT count(*), count_if(last::DATE > first::DATE)
FROM (
    SELECT min(ts) AS first, max(ts) AS last
    FROM {rows}
    WHERE tid IN (SELECT tid FROM {rows} LIMIT {sample}) AND isfinite(ts)
    GROUP BY tid
)

-- name: untimed_baskets
-- Reads lines or fragments; returns the baskets in which no line has a time.
SELECT tid
FROM {lines}
WHERE tid IN (SELECT tid FROM {lines} WHERE ts IS NULL)
GROUP BY tid
HAVING count(ts) = 0

-- name: split_baskets
-- Reads a row for each tid in each segment; returns the number of tids that are in several
-- segments, and the number of baskets that they make.
SELECT count(*), sum(parts)
FROM (SELECT count(*) AS parts FROM {baskets} GROUP BY tid HAVING parts > 1)

-- name: histogram
-- Reads baskets; returns the number of each size.
SELECT {size} AS size, count(*) AS n FROM {baskets} GROUP BY ALL

-- name: unknown_items
-- Reads the catalog; counts the items that lack an attribute, in any number of segments.
SELECT count(DISTINCT item) FROM {catalog} WHERE {is_unknown}

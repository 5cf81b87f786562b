-- Reads rows in their order, with a flag for each column that they fill; gives the columns that no
-- basket fills twice: the baskets of several lines, those that fill it, and those whose first does.
WITH lines AS (
    SELECT {tid} AS basket, row_number() OVER () AS line, [{flags}] AS flags FROM {rows}
), baskets AS (
    SELECT place, count_if(is_filled) AS filled, arg_min(is_filled, line) AS is_first
    FROM (
        SELECT basket, line, unnest(flags) AS is_filled, generate_subscripts(flags, 1) AS place
        FROM lines
        WHERE basket IS NOT NULL
    )
    GROUP BY place, basket
    HAVING count(*) > 1
)
SELECT place, count(*), count_if(filled = 1), count_if(is_first)
FROM baskets
GROUP BY place
HAVING max(filled) <= 1
ORDER BY place

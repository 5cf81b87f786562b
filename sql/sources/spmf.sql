-- Reads the lines of an SPMF file; gives each basket's items, by their @ITEM names if they have any.
-- Utilities follow a colon and a time follows a bar; @, # and % begin lines that are no baskets.
WITH baskets AS (
    SELECT row_number() OVER () AS basket, regexp_extract(line, '^[^:|]*') AS numbers
    FROM {lines}
    WHERE regexp_matches(line, '^\s*[^@#%\s]')
), items AS (
    SELECT basket, unnest(regexp_extract_all(numbers, '\S+')) AS number FROM baskets
), names AS (
    SELECT split_part(line, '=', 2) AS number, trim(regexp_extract(line, '=.*?=(.*)', 1)) AS name
    FROM {lines}
    WHERE starts_with(line, '@ITEM=')
)
SELECT list(coalesce(name, number) ORDER BY number) AS items
FROM items LEFT JOIN names USING (number)
GROUP BY basket

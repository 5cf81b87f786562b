-- Reads suggestions and their rules; gives them as users see them, each basket's best first.
SELECT {columns}
FROM {suggestions} AS basket
JOIN {rules} AS rule USING (place)
ORDER BY basket.tid ASC, place ASC, basket.item ASC

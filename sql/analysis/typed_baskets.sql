-- Reads lines; gives baskets of items in the rules' type, less any that the cast would change.
SELECT tid, list(DISTINCT typed) FILTER (cast_to_type(typed, item) = item) AS items
FROM (SELECT tid, item, TRY_CAST(item AS {type}) AS typed FROM {lines} WHERE tid IS NOT NULL)
GROUP BY tid
HAVING coalesce(count(DISTINCT item) <= {max_size}, true)

-- Reads lines; gives the number and the sum of the marks of the old ones, and whether any are new.
SELECT count(*), coalesce(sum({mark}), 0), EXISTS (FROM {lines} WHERE {is_new})
FROM {lines}
WHERE {is_new} IS NOT TRUE

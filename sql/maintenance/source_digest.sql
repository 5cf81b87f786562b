-- Reads lines; gives the number and the fingerprint of the old ones, and whether any are new.
SELECT count(*), coalesce(sum({mark}), 0) & {mask}, EXISTS (FROM {lines} WHERE {is_new})
FROM {lines}
WHERE {is_new} IS NOT TRUE

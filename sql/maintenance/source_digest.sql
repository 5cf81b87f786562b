-- Reads lines; gives the number and the fingerprint of the old ones, and the number of new ones.
SELECT
    count(*) - coalesce(sum(is_new), 0),
    coalesce(sum(mark * (1 - is_new)), 0) & {mask},
    sum(is_new)
FROM (SELECT coalesce({is_new}, false)::BIGINT AS is_new, {mark} AS mark FROM {lines})

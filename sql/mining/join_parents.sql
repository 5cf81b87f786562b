-- Reads parents; unites those that share a prefix, if the union less its first item is expanded.
-- That subset is outside the space, and so says nothing, when no other item covers for the first.
SELECT key, list_append(items, last_id) AS items, {depth} AS depth, spare
FROM (
    SELECT
        xor(a.key, b.last_code) AS key,
        a.items,
        b.last_id,
        a.spare | b.last_covers AS spare,
        a.first_code,
        a.first_covers
    FROM {batch} AS a
    JOIN {parents} AS b ON a.prefix = b.prefix AND a.last_position < b.last_position
)
WHERE first_covers & spare != first_covers OR xor(key, first_code) IN (SELECT key FROM {expanded})

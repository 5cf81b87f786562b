-- Reads parents; unites those that share a prefix, if the union less its first item is expanded.
-- That subset is outside the space, and so says nothing, when no other item covers for the first.
SELECT * EXCLUDE (parent_items), list_append(parent_items, last_id) AS items, {depth} AS depth
FROM (
    SELECT
        xor(a.key, b.last_code) AS key,
        a.items AS parent_items,
        a.spare | b.last_covers AS spare,
        a.key AS prefix,
        a.first_code,
        a.first_covers,
        b.last_id,
        b.last_code,
        b.last_covers,
        b.last_position
        {places}
    FROM {batch} AS a
    JOIN {parents} AS b ON a.prefix = b.prefix AND a.last_position < b.last_position
)
WHERE first_covers & spare != first_covers OR xor(key, first_code) IN (SELECT key FROM {expanded})

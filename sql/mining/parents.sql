-- Reads expanded sets; gives each with its first item, its last item, and the key of all but the last.
SELECT
    key,
    items,
    spare,
    sets.n,
    first.code AS first_code,
    first.covers AS first_covers,
    xor(key, last.code) AS prefix,
    last.id AS last_id,
    last.code AS last_code,
    last.covers AS last_covers,
    last.position AS last_position
FROM {sets} AS sets
JOIN {items} AS first ON first.id = items[1]
JOIN {items} AS last ON last.id = items[-1]

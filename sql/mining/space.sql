-- The items of a search space. `mining/search/space.py` explains groups and `covers`.

-- name: extent
-- Reads the items' counts and facts; gives the numbers of lines and of items in a group.
SELECT coalesce(sum(n), 0), count(*) FROM {counts} WHERE id IN (SELECT id FROM {facts} WHERE {is_member})

-- name: singletons
-- Reads the items' facts; gives each item as a set, with its id as the key.
SELECT id AS key, [id] AS items FROM {facts}

-- name: classes
-- Reads the items' facts; gives each item's `covers`, which is NULL if the constraint rules it out.
SELECT
    id,
    segment,
    CASE
        WHEN ({is_kept})
            AND id IN (SELECT key FROM {passing}) -- if passing
        THEN ({first})::INTEGER + 2 * ({second})::INTEGER
    END::UTINYINT AS covers
FROM {facts}

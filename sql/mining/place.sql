-- Reads sets; gives each one's first item, and the places of its other items' words.
SELECT set_row, root, list(place) AS places
FROM (
    SELECT set_row, root, place
    FROM (SELECT rowid AS set_row, items[1] AS root_id, unnest(items[2:]) AS partner_id FROM {sets})
    JOIN {partners} USING (root_id, partner_id)
    OFFSET 0
)
GROUP BY set_row, root

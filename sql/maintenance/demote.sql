-- Puts sunken items and sets on the border, and deletes the sets that are then no candidates.
UPDATE {items} SET expanded = false WHERE id IN (SELECT id FROM {sunken});

UPDATE {sets} SET role = 'border' WHERE key IN (SELECT key FROM {sunken});

DELETE FROM {sets}
WHERE role != 'side' AND key IN (
    SELECT key
    FROM (SELECT key, unnest(items) AS id FROM {sets})
    JOIN {items} USING (id)
    WHERE NOT expanded OR xor(key, code) IN (SELECT key FROM {sunken})
);

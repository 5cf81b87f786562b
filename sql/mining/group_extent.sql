-- Reads facts and item counts; gives the lines and the items of a group of required items.
SELECT coalesce(sum(n), 0), count(*) FROM {facts} JOIN {counts} USING (id) WHERE {group}

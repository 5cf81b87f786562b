-- Adds the item counts in a change to the tracked ones.
UPDATE {items} AS items SET n = items.n + counts.n FROM {counts} AS counts WHERE items.id = counts.id

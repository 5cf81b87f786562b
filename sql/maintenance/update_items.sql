-- Records the items' present facts.
UPDATE {items} AS items
SET pruned_by = classes.pruned_by, judged_by = classes.judged_by
FROM {classes} AS classes
WHERE items.id = classes.id

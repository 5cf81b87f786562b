-- Reads a family; gives the highest count of an item or a set that is not expanded.
SELECT greatest(
    0,
    (SELECT max(n) FROM {items} WHERE covers IS NOT NULL AND NOT expanded),
    (SELECT max(n) FROM {sets} WHERE {border})
)

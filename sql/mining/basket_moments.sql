-- Reads baskets; gives about how many pairs and triples a pass over them lists.
SELECT coalesce(sum(len(items) ** 2), 0), coalesce(sum(len(items) ** 3), 0) FROM {baskets}

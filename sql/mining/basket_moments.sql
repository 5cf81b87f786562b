-- Reads baskets; gives their number, and about how many pairs and triples a pass over them lists.
SELECT {tally}, sum(len(items) ** 2), sum(len(items) ** 3) FROM {baskets}

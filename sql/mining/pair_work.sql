-- Reads baskets; gives how many pairs a pass over them lists, and the longest basket's length.
SELECT coalesce(sum(len(items) * len(items)), 0), coalesce(max(len(items)), 0) FROM {baskets}

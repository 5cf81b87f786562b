-- Reads baskets; gives them as users see them, in the order of their ids.
SELECT {columns} FROM {baskets} AS basket ORDER BY basket.tid ASC

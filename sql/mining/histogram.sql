-- Reads baskets; gives how many have each size.
SELECT {size} AS size, count(*) AS n FROM {baskets} GROUP BY ALL

-- Reads cut-down baskets; gives the distinct ones that are long enough, each with its weight.
SELECT root, partners, {tally} AS weight
FROM {baskets}
WHERE len(partners) >= {least}
GROUP BY root, partners

-- Reads a change; gives the baskets added and removed.
SELECT count(*) FILTER (weight > 0), count(*) FILTER (weight < 0) FROM {change} WHERE differs

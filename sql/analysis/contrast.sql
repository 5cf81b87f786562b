-- The two groups of baskets of `contrast`. A basket stays whole.

-- name: holders
-- Reads lines; returns the baskets in which some line satisfies the condition.
SELECT DISTINCT {basket} FROM {lines} WHERE {condition}

-- name: lines
-- Reads lines and some baskets; returns the lines of those baskets (SEMI) or of all others (ANTI).
SELECT line.* FROM {lines} AS line {how} JOIN {baskets} AS chosen ON {is_same}

-- The two groups of baskets of `contrast`. A basket stays whole.

-- name: holders
-- Reads lines; returns the baskets in which some line satisfies the condition.
SELECT DISTINCT {basket} FROM {lines} WHERE {condition}

-- name: group
-- Reads lines and the baskets of the group; returns the lines of those baskets.
SELECT line.* FROM {lines} AS line SEMI JOIN {group} AS chosen ON {is_same}

-- name: rest
-- Reads the same, and perhaps the baskets to compare against; returns the lines outside the group.
SELECT line.*
FROM (SELECT line.* FROM {lines} AS line ANTI JOIN {group} AS chosen ON {is_same}) AS line
SEMI JOIN {against} AS chosen ON {is_same}  -- if against

-- Steering DuckDB's choice of a join's plan.

-- name: streamed
-- The end of a SELECT whose rows must stream through the joins that follow. DuckDB builds a join's
-- hash table from the side that it expects to be smaller, and it does not expect `unnest` to add rows.
-- This adds no rows, but a huge estimate.
UNION ALL BY NAME (SELECT NULL AS {column} FROM range(1000000000000) LIMIT (SELECT 0))

-- Gives the columns of periods, and no rows. A stretch runs from a period to the last one.
SELECT 0 AS period, 0::BIGINT AS baskets, 0::BIGINT AS begins, 0::BIGINT AS stretch_threshold LIMIT 0

-- Gives the columns of sets counted in a period, and no rows.
SELECT 0 AS period, 0::UHUGEINT AS key, []::INTEGER[] AS items, 0::BIGINT AS n LIMIT 0

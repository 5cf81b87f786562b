-- Gives the columns of a copy's dictionary, and no rows.
SELECT 0::INTEGER AS id, item FROM {lines} LIMIT 0

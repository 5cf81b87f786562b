-- Reads ranks; gives the last that is a root alone, that can begin a root, and that can be in one.
SELECT count_if(covers = 3)::INTEGER, count_if(covers IN (3, 1))::INTEGER, count_if(covers > 0)::INTEGER
FROM (SELECT covers FROM {ranks} UNION ALL SELECT 0)

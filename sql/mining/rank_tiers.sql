-- Reads ranks; gives the last that is a root alone, that can begin a root, and that can be in one;
-- then how many differ from their item's id.
SELECT
    count(*) FILTER (covers = 3),
    count(*) FILTER (covers IN (3, 1)),
    count(*) FILTER (covers > 0),
    count(*) FILTER (rank != id)
FROM {ranks}

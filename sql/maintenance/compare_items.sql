-- Reads a family's items and their classes now; gives how many there are, how many the search
-- would now treat otherwise, and how many have other facts.
SELECT
    count(*),
    count(*) FILTER (
        old.covers IS DISTINCT FROM new.covers
        OR (old.covers IS NOT NULL AND old.pruned_by != new.pruned_by)
    ),
    count(*) FILTER (old.judged_by != new.judged_by)
FROM {items} AS old
JOIN {classes} AS new USING (id)

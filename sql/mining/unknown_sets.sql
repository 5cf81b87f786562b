-- Reads sets; gives those that are not among the known ones.
SELECT * FROM {sets} ANTI JOIN {known} AS known USING (key)

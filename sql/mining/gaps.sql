-- Reads the tracked sets and an answer; gives the sets of several items that the answer lacks.
SELECT key, items FROM {tracked} ANTI JOIN {sets} USING (key) WHERE len(items) > 1

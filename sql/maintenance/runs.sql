-- Reads the log; gives one view's runs, the oldest first.
SELECT * EXCLUDE (view, number) FROM {runs} WHERE view = {view} ORDER BY number

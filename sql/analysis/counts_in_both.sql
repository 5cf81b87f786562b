-- Reads both periods' sets; gives each once.
SELECT DISTINCT ON (key) * FROM {sets}

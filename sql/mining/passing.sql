-- Reads itemsets or rules, and their sides' aggregates; gives those that pass a test.
SELECT tested.*
FROM {rows} AS tested
{joins}
WHERE {test}

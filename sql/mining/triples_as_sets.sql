-- Reads counted two-item roots with one more rank; gives them as a family's sets.
SELECT
    xor(xor(a.code, b.code), c.code) AS key,
    [a.id, b.id, c.id] AS items,
    1 AS depth,
    c.covers AS spare,
    n
FROM {triples}
JOIN {ranks} AS a ON a.rank = first
JOIN {ranks} AS b ON b.rank = second
JOIN {ranks} AS c ON c.rank = third

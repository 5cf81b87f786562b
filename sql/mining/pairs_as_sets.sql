-- Reads counted pairs of ranks; gives them as a family's sets.
SELECT
    xor(a.code, b.code) AS key,
    [a.id, b.id] AS items,
    {depth} AS depth,
    b.covers * {depth} AS spare,
    n
FROM {pairs}
JOIN {ranks} AS a ON a.rank = first
JOIN {ranks} AS b ON b.rank = second

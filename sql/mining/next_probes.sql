-- Reads probes; takes one more item from each, in order, so that no subset is made twice.
SELECT
    lhs_key,
    rhs_key,
    probe.n,
    lhs_n,
    xor(smaller, code) AS smaller,
    rest[place + 1:] AS rest,
    spare - 1 AS spare
FROM (
    SELECT *, unnest(rest) AS id, generate_subscripts(rest, 1) AS place
    FROM {probes}
    WHERE spare > 0
) AS probe
JOIN (SELECT id, code FROM {items}) USING (id)

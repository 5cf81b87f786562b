-- Finding redundant rules. A *probe* is a rule with a subset of its left side, `smaller`.

-- name: first_probes
-- Reads rules; gives each a probe: its left side, the items that may be taken from it, and how
-- many it can spare before it is shorter than any left side of the same right side.
SELECT
    lhs_key,
    rhs_key,
    rule.n,
    lhs_n,
    lhs_key AS smaller,
    items AS rest,
    len(items) - min(len(items)) OVER (PARTITION BY rhs_key) AS spare
FROM {rules} AS rule
JOIN {known} AS lhs ON lhs.key = lhs_key

-- name: none_beaten
-- The table of `beaten_rules`, before any is found.
SELECT lhs_key, rhs_key FROM {rules} LIMIT 0

-- name: next_probes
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

-- name: beaten_rules
-- Reads probes and rules; gives the rules whose probe has found one that is at least as confident.
SELECT DISTINCT probe.lhs_key, probe.rhs_key
FROM {probes} AS probe
JOIN {rules} AS rule ON rule.lhs_key = smaller AND rule.rhs_key = probe.rhs_key
WHERE rule.n::HUGEINT * probe.lhs_n >= probe.n::HUGEINT * rule.lhs_n

-- name: count_steps
-- Reads probes; returns the number of rows that `next_probes` would make.
SELECT sum(len(rest)) FROM {probes} WHERE spare > 0

-- name: unbeaten
-- Reads rules or probes; returns those that are not among the `beaten_rules`.
SELECT * FROM {rows} ANTI JOIN {beaten} USING (lhs_key, rhs_key)

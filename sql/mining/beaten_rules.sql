-- Reads probes and rules; gives the rules whose probe has found one that is at least as confident.
SELECT DISTINCT probe.lhs_key, probe.rhs_key
FROM {probes} AS probe
JOIN {rules} AS rule ON rule.lhs_key = smaller AND rule.rhs_key = probe.rhs_key
WHERE rule.n::HUGEINT * probe.lhs_n >= probe.n::HUGEINT * rule.lhs_n

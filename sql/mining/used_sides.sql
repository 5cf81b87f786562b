-- Reads sets and rules; gives the sets that are a side of some rule.
SELECT * FROM {sets} WHERE key IN (SELECT unnest([lhs_key, rhs_key]) FROM {rules})

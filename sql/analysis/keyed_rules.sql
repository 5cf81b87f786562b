-- Reads ranked rules; gives each the keys and sizes that a constraint is tested on.
SELECT
    *,
    3 * place AS key,
    3 * place + 1 AS lhs_key,
    3 * place + 2 AS rhs_key,
    len(lhs) + len(rhs) AS s_size,
    len(lhs) AS lhs_size,
    len(rhs) AS rhs_size
FROM {rules}

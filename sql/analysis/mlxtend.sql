-- Answers with the columns of mlxtend's frames.

-- name: itemsets
SELECT support, itemset AS itemsets FROM {sets}

-- name: rules
SELECT lhs AS antecedents, rhs AS consequents, {measures} FROM {rules}

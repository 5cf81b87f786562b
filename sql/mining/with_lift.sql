-- Reads rules; gives those whose lift reaches a fraction, compared as whole numbers.
SELECT *
FROM {rules}
WHERE n::HUGEINT * {baskets} * {denominator} >= lhs_n::HUGEINT * rhs_n * {numerator}

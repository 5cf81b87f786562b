-- Reads an answer and counted sets; gives the sets that are a row of it, or a side of one.
SELECT * FROM {known} WHERE key IN (SELECT unnest([key, lhs_key, rhs_key]) FROM {rows})

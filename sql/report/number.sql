-- Reads a count or a measure; gives it as text that JavaScript reads as a number. NaN is NULL.
CASE
    WHEN isnan({column}) THEN NULL
    WHEN isinf({column}) THEN if({column} > 0, 'Infinity', '-Infinity')
    ELSE printf('%.10g', {column}::DOUBLE)
END

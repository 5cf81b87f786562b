-- An expression: a one-hot column's item if its flag is set, and NULL if it is not.
CASE coalesce(TRY_CAST({column} AS DOUBLE), TRY_CAST({column}::VARCHAR AS BOOLEAN)::DOUBLE)
    WHEN 1 THEN {item}
    WHEN 0 THEN NULL
    ELSE CASE WHEN {column} IS NOT NULL THEN error(
        'column ''' || {item} || ''' holds ''' || {column} || ''', not true or false, or 0 or 1. '
        || 'If it holds quantities, turn them into flags, as frame > 0 does. Otherwise correct it, '
        || 'give it as tid, or list the columns that are items in item=[…].'
    ) END
END

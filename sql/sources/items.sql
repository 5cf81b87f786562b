-- Expressions that make items of a row's cells.

-- name: flag
-- The item of a one-hot column if its flag is set, and NULL if it is not.
CASE coalesce(TRY_CAST({column} AS DOUBLE), TRY_CAST({column}::VARCHAR AS BOOLEAN)::DOUBLE)
    WHEN 1 THEN {item}
    WHEN 0 THEN NULL
    ELSE CASE WHEN {column} IS NOT NULL THEN error(
        'column ''' || {item} || ''' holds ''' || {column} || ''', not true or false, or 0 or 1. '
        || 'If it holds quantities, turn them into flags, as frame > 0 does. Otherwise correct it, '
        || 'give it as tid, or give as item only the columns that are items.'
    ) END
END

-- name: printed_list
-- The elements of a list as JSON, Python, NumPy, R or Postgres prints it. The steps run from the
-- innermost lambda outwards.
list_transform(list_transform(list_transform(
    -- Python prints a no-break space as an escape.
    [trim(regexp_replace({text}, '\\(xa0|u200[0-9a]|u202f|u205f)', ' ', 'g'))],
    -- np.str_('a') and u'a' become 'a'.
    lambda cell: CASE
        WHEN cell[2:4] = 'np.' THEN regexp_replace(cell, 'np\.\w+\((''.*?''|".*?"|[^()]*)\)', '\1', 'g')
        WHEN cell[2:3] IN ('u''', 'u"') THEN regexp_replace(cell, '(^.|, ?)u([''"])', '\1\2', 'g')
        ELSE cell
    END),
    -- Every kind of list gets square brackets.
    lambda cell: regexp_replace(cell, '(?s)^frozenset\(\{{(.*)\}}\)$|^c?[({{](.*)[)}}]$', '[\1\2]')),
    lambda cell: CASE
        WHEN cell IS NULL OR lower(cell) IN ('', 'nan', 'na', 'none', 'null', 'set()') THEN []
        WHEN {is_r} AND regexp_full_match(cell, '(character|integer|numeric|logical)\(0\)') THEN []
        WHEN {is_r} AND regexp_full_match(cell, '\d{{1,9}}:\d{{1,9}}') THEN error(
            'the items are R vectors, and ''' || cell || ''' is a range. Write out its elements.'
        )
        WHEN {is_r} AND NOT regexp_matches(cell, '(?s)^\[.*\]$|^c\(') THEN [cell]
        -- An element outside quotes starts with a bracket.
        WHEN regexp_matches(
            regexp_replace(cell, '([\[,\s])(''(?:[^''\\]|\\.)*''|"(?:[^"\\]|\\.)*")', '\1x', 'g'),
            '(^\[|,)\s*([\[{{]|(c|frozenset)?\([^()]*,)'
        ) THEN error(
            'the items are lists, and ''' || cell || ''' has a list within it. Flatten the lists in a '
            || 'SELECT, or give separator=False (--no-separator) if each cell is one item.'
        )
        WHEN starts_with(cell, '[') AND json_valid(cell) THEN from_json(cell, '["VARCHAR"]')
        ELSE coalesce(
            TRY_CAST(
                -- NumPy prints no commas, and R prints a missing element as NA.
                regexp_replace(
                    if({is_r}, regexp_replace(cell, '(^\[|, )NA\b', '\1NULL', 'g'), cell),
                    '([^,\s\[][''"])\s+([''"])', '\1,\2', 'g'
                ) AS VARCHAR[]
            ),
            error('the items are lists such as [''a'', ''b''], but ''' || cell || ''' is none. Correct it.')
        )
    END
)[1]

-- An expression: the elements of a list as JSON, Python, NumPy, R or Postgres prints it.
list_transform([trim({text})], lambda cell: CASE
    WHEN cell IS NULL OR lower(cell) IN ('', 'nan', 'na', 'none', 'null', 'set()') THEN []
    WHEN starts_with(cell, '[') AND json_valid(cell) THEN from_json(cell, '["VARCHAR"]')
    ELSE coalesce(
        TRY_CAST(
            regexp_replace(
                regexp_replace(cell, '(?s)^frozenset\(\{{(.*)\}}\)$|^c?[({{](.*)[)}}]$', '[\1\2]'),
                '([^,\s\[][''"])\s+([''"])', '\1,\2', 'g'  -- NumPy has no commas
            ) AS VARCHAR[]
        ),
        error('the items are lists such as [''a'', ''b''], but ''' || cell || ''' is none. Correct it.')
    )
END)[1]

-- An expression: the elements of a list as JSON, Python, NumPy, R or Postgres prints it.
list_transform(list_transform([trim({text})], lambda cell: CASE  -- np.str_('a') and u'a' are 'a'
    WHEN cell[2:4] = 'np.' THEN regexp_replace(cell, 'np\.\w+\((''.*?''|".*?"|[^()]*)\)', '\1', 'g')
    WHEN cell[2:3] IN ('u''', 'u"') THEN regexp_replace(cell, '(^.|, ?)u([''"])', '\1\2', 'g')
    ELSE cell
END), lambda cell: CASE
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

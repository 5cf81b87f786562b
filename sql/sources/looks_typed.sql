-- Reads a column's values; tells whether most look like amounts or dates. With `has_codes`, 007 is a code.
SELECT
    avg(regexp_full_match(
        value, '(\p{{Sc}}|[A-Z]{{3}} )?[-+−(\p{{Sc}} ]*\pN[-\pN\pZ.,:/T]*[-)%\p{{Sc}}]?( \pL{{1,3}})?|\d+\W\pL{{3,9}}\W\d+.*'
    )::INTEGER) >= 0.5
    AND NOT ({has_codes} AND bool_or(regexp_full_match(value, '0\d+')))
FROM {values}

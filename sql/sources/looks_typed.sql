-- Reads a column's values; tells whether most look like amounts or dates, and none like 007.
SELECT
    avg(regexp_full_match(
        value, '(\p{{Sc}}|[A-Z]{{3}} )?[-+−(\p{{Sc}} ]*\pN[-\pN\pZ.,:/T]*[-)%\p{{Sc}}]?( \pL{{1,3}})?|\d+\W\pL{{3,9}}\W\d+.*'
    )::INTEGER) >= 0.5
    AND NOT bool_or(regexp_full_match(value, '0\d+'))
FROM {values}

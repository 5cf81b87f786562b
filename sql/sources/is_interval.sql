-- Tells whether a text is a usable length of time.
SELECT TRY_CAST($text AS INTERVAL) BETWEEN INTERVAL '1 us' AND INTERVAL '1000 years'

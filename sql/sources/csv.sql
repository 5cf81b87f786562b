-- Reads a CSV file's cells as text, guessing nothing. Short rows need a single reader.
SELECT *
FROM read_csv(
    {path}, columns = {{{columns}}}, delim = {delimiter}, quote = '"', escape = '"', comment = '',
    new_line = '\n', header = false, auto_detect = false, hive_partitioning = false,
    null_padding = true, parallel = false
)
WHERE {first} IS DISTINCT FROM {end}

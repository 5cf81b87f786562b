-- Reads a text file's lines whole.
SELECT line
FROM read_csv(
    {path}, columns = {{'line': 'VARCHAR'}}, delim = chr(31), quote = '', escape = '', comment = '',
    new_line = '\n', header = false, auto_detect = false, hive_partitioning = false
)

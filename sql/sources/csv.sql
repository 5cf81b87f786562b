-- Reads CSV files, judging each column's type by all of its values.
SELECT *
FROM read_csv(
    {paths}, header = true, comment = '', sample_size = -1, union_by_name = true, filename = {file}
    {types}
)

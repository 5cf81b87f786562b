-- Reads Parquet files by column name, so that no file's values are squeezed into another's types.
SELECT * FROM read_parquet({paths}, union_by_name = true, filename = {file}{options})

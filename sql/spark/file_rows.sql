-- Reads Parquet footers; gives each file's number of rows.
SELECT file_name, num_rows FROM parquet_file_metadata({paths}) ORDER BY file_name

-- Reads Parquet footers; gives each file's rows and a hash of its columns, like files together.
SELECT file_name, num_rows, columns
FROM parquet_file_metadata({paths})
JOIN (
    SELECT file_name, md5(list((name, type, converted_type, logical_type) ORDER BY name)::VARCHAR) AS columns
    FROM parquet_schema({paths})
    GROUP BY file_name
) USING (file_name)
ORDER BY columns, file_name

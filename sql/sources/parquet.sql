-- Reading Parquet files.

-- name: scan
-- Reads files that are alike; gives their rows, or a range of them, with the united columns.
SELECT {columns}, {path} AS incdb_file
FROM {files}
WHERE file_row_number < {stop}  -- if stop
    AND file_row_number >= {start}  -- if start

-- name: schemas
-- Reads Parquet footers; gives each file a hash of its schema, which files that are alike share.
SELECT
    file_name,
    md5(list(
        (name, type, type_length, repetition_type, num_children, converted_type, scale, precision, logical_type)
        ORDER BY column_id
    )::VARCHAR)
FROM parquet_schema({paths})
GROUP BY file_name

-- Gives DuckDB's memory limit in bytes, less a tenth for its rounding.
SELECT greatest(parse_formatted_bytes(current_setting('memory_limit')) // 10 * 9, 1)

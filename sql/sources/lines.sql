-- Reads the user's rows; gives those that pass row_filter, under incdb's column names.
SELECT {tid} AS tid, {time} AS ts, {item} AS item, {file} AS file{segment}
FROM (SELECT * FROM {rows} WHERE {row_filter})

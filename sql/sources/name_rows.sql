-- Reads hashed rows that are baskets; gives each an id that it keeps wherever it moves in its file.
SELECT
    struct_pack(file, content, copy := row_number() OVER (PARTITION BY file, content{segment})) AS tid,
    ts,
    item,
    file{segment}
FROM {rows}

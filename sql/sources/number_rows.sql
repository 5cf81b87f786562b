-- Reads rows that are baskets; gives each a number.
SELECT row_number() OVER () AS tid, ts, item, file{segment} FROM {rows}

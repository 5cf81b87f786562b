-- Reads lines that have a segment; makes it a part of their tid.
SELECT CASE WHEN tid IS NOT NULL THEN struct_pack(basket := tid, segment) END AS tid, ts, item, file
FROM {rows}

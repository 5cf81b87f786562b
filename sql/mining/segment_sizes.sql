-- Reads rows with a segment; gives each segment, as text, and its number of rows.
SELECT segment::{spelling}::VARCHAR, count(*)
FROM {rows}
GROUP BY segment
ORDER BY segment LIMIT {most}

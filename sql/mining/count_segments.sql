-- Reads rows with a segment; gives the number in each, for no more than so many segments.
SELECT segment, count(*) AS n FROM {rows} GROUP BY segment LIMIT {most}

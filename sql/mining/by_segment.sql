-- Reads rows whose tid has a segment; gives them in the order of their segments.
SELECT *, tid.segment AS segment FROM {rows} ORDER BY segment

-- Reads rows with a list of items; gives a line per item, and one without an item for an empty list.
SELECT tid, ts, unnest(CASE WHEN len(item) > 0 THEN item ELSE [NULL] END) AS item, file
FROM {rows}

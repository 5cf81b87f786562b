-- Reads item info; gives the level of each item that has one.
SELECT incdb_item AS item, {level} AS level FROM {info} AS info WHERE info.{level} IS NOT NULL

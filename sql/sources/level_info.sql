-- Reads item info; gives a row per level, with each attribute that all of its items share.
SELECT {key} AS incdb_item, {attributes} FROM {info} AS info WHERE info.{level} IS NOT NULL GROUP BY info.{level}

-- Reads the shards' counts; gives their sums.
SELECT * REPLACE ({sums}) FROM {rows} GROUP BY ALL

-- Reads a shard's files, whatever the folders above them are called.
SELECT * FROM read_parquet({paths}, hive_partitioning = false)

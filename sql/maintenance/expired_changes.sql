-- Reads the log of changes; gives the time of the latest one that is older than those to keep.
SELECT max(found) FROM {log} WHERE found < epoch_us(make_timestamp({now}::BIGINT) - $keep::INTERVAL)

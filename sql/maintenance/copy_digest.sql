-- Reads each shard's digest; gives a copy's lines, its fingerprint, and its last tid and time.
SELECT coalesce(sum(lines), 0), coalesce(sum(print), 0) & {mask}, max(tid)::VARCHAR, epoch_us(max(ts))
FROM {digests}

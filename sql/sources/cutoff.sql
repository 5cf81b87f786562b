-- Reads the time of each shard's newest line; gives the latest, less a window.
SELECT epoch_us(max(ts) - $window::INTERVAL) FROM {newest}

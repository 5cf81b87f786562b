-- Reads lines; gives the newest one's time less a window.
SELECT epoch_us(max(ts) - $window::INTERVAL) FROM {lines} WHERE tid IS NOT NULL AND isfinite(ts)

-- Reads pieces; gives their lines, their fingerprint, and their last tid and time.
SELECT
    coalesce(sum(lines), 0),
    coalesce(sum(print), 0) & {mask},
    max({tid})::VARCHAR,
    epoch_us(max(ts))
FROM {pieces}

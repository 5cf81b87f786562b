-- Estimating the size of a search from a sample of the customers.

-- name: threshold
-- Reads each segment's threshold; gives the one for a sample. It is a standard deviation above the
-- sample's share, so that the estimate errs on the low side.
SELECT segment, least(n, greatest({least}, ceil(n / {one_in} + sqrt(n / {one_in}))))::BIGINT AS n
FROM {thresholds}

-- name: keep_items
DELETE FROM {tree} WHERE size > 1

-- name: followed
-- Reads the sequences of one level; gives a random few.
SELECT * FROM {sequences} ORDER BY hash(items, starts, {seed}) LIMIT {most}

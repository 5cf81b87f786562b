-- Reads splits; drops those known to lack confidence, which only falls as the right side grows.
SELECT split.*
FROM {splits} AS split
LEFT JOIN {known} AS lhs ON lhs.key = xor(split.key, side)
WHERE coalesce({test}, true)

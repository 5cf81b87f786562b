-- Reads splits; drops those whose growing side is known to fail an anti-monotone constraint.
SELECT split.*
FROM {splits} AS split
ANTI JOIN (SELECT key FROM {known} EXCEPT SELECT key FROM {passing}) AS failed ON failed.key = side

-- Marks the differences that are only moves.
UPDATE {differences} AS differences
SET is_move = true
FROM {moves} AS moves
WHERE differences.print = moves.print AND differences.tid IS NOT DISTINCT FROM moves.tid

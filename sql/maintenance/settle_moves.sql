-- Takes the moved pieces out of the differences.
DELETE FROM {differences} AS differences
USING {moves} AS moves
WHERE differences.print = moves.print AND differences.tid IS NOT DISTINCT FROM moves.tid

-- Tells moved pieces their new file.
UPDATE {pieces} AS pieces SET file = moves.file FROM {moves} AS moves WHERE pieces.rowid = piece

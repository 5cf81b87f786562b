"""Adding pieces to a copy, and retiring those that its source has lost."""

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, rows_of, sql
from incdb.storage import encoding, fingerprints
from incdb.storage.copy import Copy


def add(copy: Copy, lines: Sql, mark: Sql) -> None:
    """Encode `lines` as pieces of the copy's present version. `mark` is a line's hash."""
    engine, pieces, dictionary = copy.engine, copy.pieces, copy.dictionary
    occurring = engine.held("occurring", encoding.occurring_items(engine, lines))
    engine.insert(
        dictionary, sql("maintenance/new_words", occurring=occurring, dictionary=dictionary)
    )
    size = engine.value(rows_of(occurring, columns="sum(n)")) or 0
    size_of_shard = size // engine.shards.count(lines)
    tallies = f"{fingerprints.tallies(mark)}, {copy.record.version} AS added,"

    def encode() -> None:
        for part in encoding.in_parts(engine, lines, size_of_shard):
            rows = encoding.grouped(
                part, dictionary, by="tid, ts, file", tallies=tallies, every=True
            )
            engine.insert(pieces, rows)

    engine.shards.extend(pieces, encode)


def retire(engine: Engine, pieces: Sql, among: Sql, lines: Sql, mark: Sql, version: int) -> Table:
    """Mark those `among` the pieces that `lines` lack, follow moved ones, and give what differs."""
    tallies = fingerprints.tallies(mark)
    compared = sql(
        "maintenance/differences", lines=lines, tallies=tallies, pieces=pieces, among=among
    )
    differences = engine.make("differences", compared)
    moves = engine.make("moves", sql("maintenance/moves", differences=differences))
    if moves.size:
        engine.run(sql("maintenance/move_pieces", pieces=pieces, moves=moves))
        engine.run(sql("maintenance/settle_moves", differences=differences, moves=moves))
    if differences.size > 2 * moves.size:
        lost = rows_of(differences, "NOT is_move")
        engine.run(sql("maintenance/retire", pieces=pieces, differences=lost, version=version))
    return differences

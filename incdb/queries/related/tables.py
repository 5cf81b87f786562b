"""The counts of all items and of all pairs that occur. They add up, so they need no border."""

from collections.abc import Callable
from dataclasses import dataclass

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, rows_of, sql
from incdb.storage.per_segment import PerSegment


@dataclass(frozen=True)
class PairCounts:
    """Owns three tables, each with a count `n` that is never 0. Items go by dictionary ids."""

    engine: Engine
    segments: Sql
    """segment, and its number of baskets."""
    items: Sql
    """id."""
    pairs: Sql
    """first and second, which is the higher id."""

    @staticmethod
    def stored(engine: Engine, table: Callable[[str], Sql]) -> "PairCounts":
        """`table` gives the full name of one of a view's tables."""
        return PairCounts(engine, table("sizes"), table("singles"), table("pairs"))

    def sizes(self) -> PerSegment:
        return PerSegment.read(self.engine, self.segments)

    def replace(self, counts: "PairCounts") -> None:
        for table, rows, key in self._beside(counts):
            self.engine.create(table, rows_of(rows, "n != 0", f"{join(key)}, n::BIGINT AS n"))

    def add(self, change: "PairCounts") -> None:
        """Add the counts of an increment, in which a basket that went counts as -1."""
        for table, rows, key in self._beside(change):
            slots = {"counts": table, "change": rows_of(rows, "n != 0"), "key": join(key)}
            same = join((f"old.{column} = change.{column}" for column in key), " AND ")
            self.engine.run(sql("queries/pair_counts", **slots, same=same))

    def _beside(self, other: "PairCounts") -> list[tuple[Sql, Sql, list[str]]]:
        return [
            (self.segments, other.segments, ["segment"]),
            (self.items, other.items, ["id"]),
            (self.pairs, other.pairs, ["first", "second"]),
        ]

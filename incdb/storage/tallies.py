"""Sums of a measure, such as value, over the baskets that hold each of some sets."""

from collections.abc import Callable
from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, rows_of

_NO_SETS = Statement("SELECT 0::UHUGEINT AS key, 0 AS segment, []::INTEGER[] AS items LIMIT 0")


@dataclass(frozen=True)
class TallyTable:
    """Owns two tables, which `clear` and the first sums make."""

    engine: Engine
    sets: Sql
    """key, segment and items of the sets whose sums are known."""
    sums: Sql
    """key, any columns that the sum is kept apart by, and the sum `n` unless it is 0."""

    @staticmethod
    def named(engine: Engine, measure: str, table: Callable[[str], Sql]) -> "TallyTable":
        return TallyTable(engine, table(f"{measure}_sets"), table(f"{measure}_sums"))

    def clear(self) -> None:
        """Forget all sets. The next sums to be added must be the first."""
        self.engine.create(self.sets, _NO_SETS)

    def unknown(self, sets: Sql) -> Table:
        new = f"key NOT IN (SELECT key FROM {self.sets})"
        return self.engine.make("sets", rows_of(sets, new, "DISTINCT ON (key) key, segment, items"))

    def add_sets(self, sets: Sql) -> None:
        self.engine.insert(self.sets, rows_of(sets))

    def add_sums(self, sums: Sql, *, are_first: bool = False) -> None:
        """The table is written anew, so that its types widen with those of the source."""
        kind = self.engine.columns(sums)["n"]
        old = rows_of(self.sums, columns=f"* REPLACE (n::{kind} AS n)")
        both = Statement(f"{old} UNION ALL BY NAME ({rows_of(sums)})")
        totals = rows_of(sums if are_first else both, columns="* EXCLUDE (n), sum(n) AS n")
        self.engine.create(self.sums, Statement(f"{totals} GROUP BY ALL HAVING sum(n) != 0"))

    def keep(self, sets: Sql) -> None:
        """Forget all other sets, but for the empty one of each segment."""
        is_stale = f"len(items) > 0 AND key NOT IN ({rows_of(sets, columns='key')})"
        if self.engine.delete(self.sets, is_stale):
            self.engine.delete(self.sums, f"key NOT IN (SELECT key FROM {self.sets})")

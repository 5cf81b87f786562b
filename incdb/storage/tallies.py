"""Sums of a measure, such as value, over the baskets that contain each of some sets."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import NULL, Sql, join, rows_of, sql


@dataclass(frozen=True)
class TallyTable:
    """Owns two tables, which `clear` and the first sums make."""

    engine: Engine
    sets: Sql
    """key, segment and items of the sets whose sums are known."""
    sums: Sql
    """key, the columns of the stratum, and the sums there. A stratum without baskets has no row."""

    @staticmethod
    def named(engine: Engine, measure: str, table: Callable[[str], Sql]) -> "TallyTable":
        return TallyTable(engine, table(f"{measure}_sets"), table(f"{measure}_sums"))

    def clear(self) -> None:
        """Forget all sets. The next sums to be added must be the first."""
        self.engine.create(self.sets, sql("storage/tallies:no_sets"))

    def unknown(self, sets: Sql) -> Table:
        return self.engine.make("sets", sql("storage/tallies:unknown", wanted=sets, sets=self.sets))

    def add_sets(self, sets: Sql) -> None:
        self.engine.insert(self.sets, rows_of(sets))

    def add_sums(self, sums: Sql, *, are_first: bool) -> None:
        """Store the sums of sets that had none."""
        if are_first:
            self.engine.create(self.sums, rows_of(sums))
        else:
            self._conform(sums)
            self.engine.insert(self.sums, rows_of(sums))

    def add_change(self, change: Sql, added: Sequence[str]) -> None:
        """Add the sums over some weighted baskets to the columns `added`."""
        strata = [column for column in self._conform(change) if column not in ("key", *added)]
        merge = sql(
            "storage/tallies:add_change",
            sums=self.sums,
            change=change,
            same_strata=join((f"AND old.{c} IS NOT DISTINCT FROM new.{c}" for c in strata), " "),
            added=join(f"{column} = old.{column} + new.{column}" for column in added),
        )
        self.engine.run(merge)

    def keep(self, sets: Sql) -> None:
        """Forget all other sets, except for the empty one of each segment."""
        is_stale = f"len(items) > 0 AND key NOT IN ({rows_of(sets, columns='key')})"
        if self.engine.delete(self.sets, is_stale):
            self.engine.delete(self.sums, f"key NOT IN (SELECT key FROM {self.sets})")

    def _conform(self, new: Sql) -> dict[str, str]:
        """Give the stored sums the columns of new ones, whose types widen with the source's."""
        found, wanted = self.engine.columns(self.sums), self.engine.columns(new)
        if found != wanted:
            casts = (f"{c if c in found else NULL}::{kind} AS {c}" for c, kind in wanted.items())
            self.engine.create(self.sums, rows_of(self.sums, columns=join(casts)))
        return wanted

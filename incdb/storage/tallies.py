"""The tables of tallies: sums, such as value, over the baskets that contain each of some sets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile, Statement, join

_sql = SqlFile("storage/tallies")

AddUp = Callable[[Sql], Iterator[Sql]]
"""Reads the baskets for some sets (key, segment, items), and yields their sums in parts."""


@dataclass(frozen=True)
class CountsTable:
    """Owns the counts of some sets in each stratum. `clear` and the first `add` make the tables."""

    engine: Engine
    sets: Sql
    """key, segment and items of the sets whose counts are known."""
    sums: Sql
    """key, the `strata`, and the count `n` there. A stratum without baskets has no row."""
    strata: Sequence[str]

    def clear(self) -> None:
        self.engine.create(self.sets, _sql("no_sets"))

    def unknown(self, sets: Sql) -> Table:
        return self.engine.make("sets", _sql("unknown", wanted=sets, known=self.sets))

    def add(self, sets: Sql, add_up: AddUp) -> None:
        """Store the counts of sets that had none."""
        parts = add_up(sets)
        if not self.engine.count(self.sets):
            self.engine.create(self.sums, next(parts))
        for part in parts:
            self.engine.insert(self.sums, part)
        self.add_absent(sets)

    def add_absent(self, sets: Sql) -> None:
        """Record that some sets are in no basket so far."""
        self.engine.insert(self.sets, sets)

    def add_change(self, change: Sql) -> None:
        """Add the counts of `sets` in some weighted baskets."""
        same = join((f"AND old.{c} IS NOT DISTINCT FROM new.{c}" for c in self.strata), " ")
        self.engine.run(_sql("add_counts", sums=self.sums, change=change, same_strata=same))

    def keep(self, sets: Sql) -> None:
        """Forget all other sets, except for the empty one of each segment."""
        if self.engine.value(_sql("delete_other_sets", known=self.sets, kept=sets)):
            self.engine.delete(self.sums, f"key NOT IN (SELECT key FROM {self.sets})")


@dataclass(frozen=True)
class TotalsTable:
    """Owns the numbers of customers and the values of some sets."""

    engine: Engine
    sums: Sql
    """key, segment, items, `customers` and `value` of each set, and a short `number` for it."""
    buyers: Sql | None
    """In a view, the `number` of a set, a `customer`, and their `n` baskets that contain it."""

    @property
    def sets(self) -> Statement:
        return _sql("by_number", sets=self.sums)

    def clear(self) -> None:
        self.engine.create(self.sums, _sql("no_totals"))

    def unknown(self, sets: Sql) -> Table:
        return self.engine.make("sets", _sql("unknown", wanted=sets, known=self.sums))

    def add(self, sets: Sql, add_up: AddUp) -> None:
        """Store the totals of sets that had none."""
        engine, is_first = self.engine, not self.engine.count(self.sums)
        numbered = engine.make("sets", _sql("numbered", sets=sets, known=self.sums))
        parts = add_up(_sql("by_number", sets=numbered))
        if self.buyers:
            parts = self._storing_buyers(self.buyers, parts, is_first=is_first)
        totals = engine.gather("totals", (_sql("totals", sums=part) for part in parts))
        store = engine.create if is_first else engine.insert
        store(self.sums, _sql("with_totals", sets=numbered, totals=totals))

    def add_change(self, change: Sql) -> None:
        """Add the sums of `sets` by customer in some weighted baskets.

        A buyer's row is deleted and inserted again, because after an update DuckDB would write
        that row's whole row group.
        """
        engine, buyers = self.engine, self.buyers
        assert buyers
        changed = engine.make("buyers", _sql("changed_buyers", buyers=buyers, change=change))
        engine.run(_sql("add_totals", totals=self.sums, changed=changed))
        engine.delete(buyers, f"rowid IN (SELECT old_row FROM {changed})")
        engine.insert(buyers, _sql("buyers", sums=changed))

    def keep(self, sets: Sql) -> None:
        """Forget all other sets."""
        if self.engine.value(_sql("delete_other_sets", known=self.sums, kept=sets)) and self.buyers:
            self.engine.delete(self.buyers, f"number NOT IN (SELECT number FROM {self.sums})")

    def _storing_buyers(
        self, buyers: Sql, parts: Iterator[Sql], *, is_first: bool
    ) -> Iterator[Table]:
        for index, part in enumerate(parts):
            held = self.engine.held("sums", part)
            store = self.engine.create if is_first and not index else self.engine.insert
            store(buyers, _sql("buyers", sums=held))
            yield held
            self.engine.drop(held)

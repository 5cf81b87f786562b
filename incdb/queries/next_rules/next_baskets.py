"""The baskets that `next_rules` mines: each of a customer's, together with what came next.

An item has two ids, one for being in the basket and one for being in what follows. The constraint
keeps the first kind on the left of a rule and the second on the right, and nothing else differs.
"""

from collections.abc import Callable
from dataclasses import replace

from incdb import cfq
from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, join, name, rows_of, sql, union
from incdb.sources.lines.window import as_interval
from incdb.storage.baskets import Snapshot
from incdb.storage.derivation import Derivation, Transition
from incdb.storage.dictionary import Dictionary
from incdb.storage.increment import Increment, revisited


class NextBaskets(Derivation):
    def __init__(self, stored: Dictionary, within: str | int | None):
        self.engine, self.details, self.within = stored.engine, stored.details, within
        items = sql(
            "queries/next_baskets:dictionary", items=stored.items, is_next=name(cfq.IS_NEXT)
        )
        super().__init__(stored, replace(stored, items=self.engine.make("dictionary", items)))

    def derive(self, baskets: Sql, ripe: Sql | None = None) -> Table:
        """`baskets` has all of each customer's. For only some customers, pass the `ripe` times."""
        lists = join(f"{column} := {column}" for column in ["items", *self.details.lists])
        slots = {
            "baskets": baskets,
            "lists": Sql(f"struct_pack({lists})"),
            "order": self.details.order,
        }
        if self.within is not None:
            ripe = ripe or self._ripe(baskets)
            later = sql("queries/next_baskets:within", **slots, within=self._length, ripe=ripe)
        else:
            later = sql("queries/next_baskets:next", **slots)
        more = Sql(sql("queries/next_baskets:with_values") if self.details.lists else "")
        return self.engine.make(
            "sequels", sql("queries/next_baskets:joined", baskets=later, with_values=more)
        )

    def increment(self, transition: Transition, of_customers: Callable[[], Table]) -> Increment:
        return Increment.among(transition.store, of_customers())

    def of_customers(self, transition: Transition) -> Table:
        """A basket that has become old enough for `within` also counts as changed."""
        store, before, after, max_size = transition
        ripe: dict[Snapshot, Table] = {}
        ripening = "false"
        if self.within is not None:
            ripe = {s: self._ripe(store.baskets(store.at(s), max_size)) for s in (before, after)}
            both = Sql(f"{ripe[before]} AS old JOIN {ripe[after]} AS new USING (segment)")
            low, high = "least(old.ripe, new.ripe)", "greatest(old.ripe, new.ripe)"
            moved = (
                rows_of(both, "old.ripe != new.ripe", e) for e in (f"min({low})", f"max({high})")
            )
            ripening = "ts > ({}) AND ts <= ({})".format(*moved)
        rows = revisited(store, before, after, max_size, ripening)
        return self.engine.make(
            "sequels",
            union(
                rows_of(self.derive(rows_of(rows, f"weight = {weight}"), ripe.get(snapshot)))
                for snapshot, weight in ((before, -1), (after, 1))
            ),
        )

    @property
    def _length(self) -> Sql:
        return as_interval(self.within or 0)

    def _ripe(self, baskets: Sql) -> Table:
        """Each segment's last start after which a whole `within` has gone by."""
        each = rows_of(baskets, "isfinite(start)", f"segment, max(start) - {self._length} AS ripe")
        return self.engine.make("ripe", Statement(f"{each} GROUP BY segment"))

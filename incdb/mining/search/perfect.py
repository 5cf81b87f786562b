"""Perfect extensions: the items that are in every basket of a set (Borgelt's Eclat).

A set has the same count with any choice of them, and so has each superset. The search therefore
does not extend it by them. On dense data that leaves a small part of the frequent sets to count.
The rest are either listed afterwards, or never: each closed set is some set that the search
reached, with all its perfect extensions.
"""

from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, Sql, Statement, rows_of, sql
from incdb.storage.itemsets import ItemsetTable

_WORTH_IT = 3
"""For all frequent sets, it starts once one in this many of a level is a perfect extension…"""
_LARGE_LEVEL = 1_000
"""…and the level has this many."""
_NONE = "[]::STRUCT(id INTEGER, code UHUGEINT)[] AS perfect"


class PerfectExtensions:
    """Follows a search without a border, level by level. `kind` is that of the sets to find."""

    def __init__(self, itemsets: ItemsetTable, kind: str):
        self.engine, self.itemsets, self.kind = itemsets.engine, itemsets, kind
        self._level: Sql | None = None
        self._nodes: Table | None = None

    @property
    def has_begun(self) -> bool:
        """Whether the search's table of sets now lacks some that are frequent."""
        return self._level is not None

    def take_out(self, parents: Sql | None, sets: Table) -> int:
        """Delete the perfect extensions from a level's `sets`, which grew from some `parents`.

        Without parents they are pairs. Gives how many more frequent sets this implies.
        """
        engine = self.engine
        if self._level is None:
            if self.kind == "all" and not self._is_worth_it(sets):
                return 0
            singles = rows_of(
                self.itemsets.expanded_items(), columns="code AS key, segment, [id] AS items, n"
            )
            self._level = rows_of(parents or singles, columns=f"key, segment, items, n, {_NONE}")
        is_useful = TRUE
        if self.kind != "all":
            unclosable = sql(
                "mining/perfect:unclosable", sets=sets, items=self.itemsets.item_rows()
            )
            is_useful = Sql(f"(key, node.n) NOT IN ({unclosable})")
        nodes = engine.make(
            "nodes", sql("mining/perfect:nodes", nodes=self._level, sets=sets, is_useful=is_useful)
        )
        useless = "" if self.kind == "all" else f" OR prefix NOT IN (SELECT key FROM {nodes})"
        sets.size -= engine.delete(sets, f"n = parent_n{useless}")
        children = Sql(f"{sets} AS child JOIN {nodes} AS node ON prefix = node.key")
        self._level = engine.make(
            "nodes",
            rows_of(children, columns="child.key, child.segment, child.items, child.n, perfect"),
        )
        self._keep(
            rows_of(nodes, {"all": "len(perfect) > 0", "maximal": "is_leaf"}.get(self.kind, TRUE))
        )
        if self.kind != "all":
            return 0
        implied = "sum(2 ** least(len(perfect), 99) - 1 - (len(perfect) - inherited))"
        return int(engine.value(rows_of(nodes, columns=implied)) or 0)

    def implied(self) -> Statement | None:
        """Once the search has ended, the frequent sets that it did not count."""
        return sql("mining/perfect:implied", nodes=self._nodes) if self._nodes else None

    def closed_sets(self) -> Table:
        """Once the search has ended, the closed or the maximal sets."""
        assert self._nodes
        closures = self.engine.make("closures", sql("mining/perfect:closures", nodes=self._nodes))
        closed = self._uncovered(closures, "id, n")
        return closed if self.kind == "closed" else self._uncovered(closed, "id")

    def _uncovered(self, sets: Table, alike: str) -> Table:
        return self.engine.make(
            "sets", sql("mining/perfect:uncovered", sets=sets, alike=Sql(alike))
        )

    def _is_worth_it(self, sets: Table) -> bool:
        return (
            sets.size >= _LARGE_LEVEL
            and self.engine.count(sets, "n = parent_n") * _WORTH_IT > sets.size
        )

    def _keep(self, nodes: Statement) -> None:
        if self._nodes:
            self.engine.insert(self._nodes, nodes)
        else:
            self._nodes = self.engine.make("nodes", nodes)

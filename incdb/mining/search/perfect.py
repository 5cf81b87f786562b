"""Perfect extensions: the items that are in every basket of a set (Borgelt's Eclat).

Adding any of them to a set, or to a superset of it, does not change the count. So the search does
not extend the set by them, and on dense data it counts only a small part of the frequent sets. If
all frequent sets are wanted, the rest are listed afterwards. Closed sets need no such list, because
each one is a set that the search reached together with all its perfect extensions.
"""

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.storage.itemsets import ItemsetTable

_SETS_PER_EXTENSION = 3
_LARGE_LEVEL = 1_000
"""If all frequent sets are wanted, pruning starts at the first level that has `_LARGE_LEVEL` sets,
of which more than one in `_SETS_PER_EXTENSION` is a perfect extension of its prefix."""
_IS_NEEDED = {"all": "len(perfect) > 0", "closed": "true", "maximal": "is_leaf"}
"""For each kind of set, the nodes that it is derived from."""


class PerfectExtensions:
    """Prunes each level of a search that keeps no border. `kind` is all, closed or maximal.

    A *node* is a set that the search reached, with the list of its perfect extensions.
    """

    def __init__(self, itemsets: ItemsetTable, kind: str):
        self.engine, self.itemsets, self.kind = itemsets.engine, itemsets, kind
        self._level: Sql | None = None
        """The nodes of the latest level. None until pruning has started."""
        self._nodes: Table | None = None
        """The nodes of all levels that the answer will be made from."""

    def take_out(self, parents: Sql | None, sets: Table) -> int:
        """Delete the perfect extensions from a level's `sets`, which extend the `parents`.

        `parents` is None for pairs. Returns the number of frequent sets that will now be implied
        instead of counted.
        """
        engine = self.engine
        if self._level is None:
            if self.kind == "all" and not self._has_many_extensions(sets):
                return 0
            parents = parents or self.itemsets.expanded_singletons()
            self._level = sql("mining/perfect:first_nodes", sets=parents)
        nodes = sql("mining/perfect:nodes", nodes=self._level, sets=sets)
        is_pruned = "n = parent_n"
        if self.kind != "all":
            items = self.itemsets.item_rows()
            nodes = sql("mining/perfect:closable", nodes=nodes, sets=sets, items=items)
        table = engine.make("nodes", nodes)
        if self.kind != "all":
            is_pruned += f" OR prefix NOT IN (SELECT key FROM {table})"
        sets.size -= engine.delete(sets, is_pruned)
        self._level = engine.make("nodes", sql("mining/perfect:children", nodes=table, sets=sets))
        self._keep(rows_of(table, _IS_NEEDED[self.kind]))
        if self.kind != "all":
            return 0
        return int(engine.value(sql("mining/perfect:count_implied", nodes=table)) or 0)

    def implied(self) -> Statement | None:
        """Once the search has ended, the frequent sets that it did not count."""
        return sql("mining/perfect:implied", nodes=self._nodes) if self._nodes else None

    def closed_sets(self) -> Table:
        """Once the search has ended, the closed or the maximal sets."""
        assert self._nodes
        closures = self.engine.make("closures", sql("mining/perfect:closures", nodes=self._nodes))
        closed = self._without_subsets(closures, "id, n")
        return closed if self.kind == "closed" else self._without_subsets(closed, "id")

    def _without_subsets(self, sets: Table, columns: str) -> Table:
        select = sql("mining/perfect:without_subsets", sets=sets, columns=Sql(columns))
        return self.engine.make("sets", select)

    def _has_many_extensions(self, sets: Table) -> bool:
        return (
            sets.size >= _LARGE_LEVEL
            and self.engine.count(sets, "n = parent_n") * _SETS_PER_EXTENSION > sets.size
        )

    def _keep(self, nodes: Statement) -> None:
        if self._nodes:
            self.engine.insert(self._nodes, nodes)
        else:
            self._nodes = self.engine.make("nodes", nodes)

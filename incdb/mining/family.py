"""Itemsets with exact counts: the two tables that a search fills."""

from dataclasses import dataclass

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.mining.scope import Scope
from incdb.mining.space import Space, classify

EXPANDED = "role = 'expanded'"
BORDER = "role = 'border'"
SIDE = "role = 'side'"
WAITING = "covers IS NOT NULL AND NOT expanded"
"""The items on the border."""


@dataclass(frozen=True)
class Family:
    """A *candidate* is a set of the space whose items and subsets in the space are all expanded.

    Every candidate that occurs is either expanded itself or on the border.
    """

    items: Sql
    """Every item: id, code, covers, position, n, expanded, and the digests of its facts."""
    sets: Sql
    """Longer sets: key, items, depth, spare, n and role. A `side` is kept for rules' sake."""
    space: Space

    @staticmethod
    def scratch(engine: Engine, chosen: Space) -> "Family":
        return Family(engine.scratch("items"), engine.scratch("sets"), chosen)

    def start(self, scope: Scope, counts: Sql) -> None:
        """Make the tables, with the items' `counts` (id, n) and no sets."""
        items = self.new_items(classify(scope, self.space.groups), counts)
        scope.engine.create(self.items, items, scope.constraint.values)
        scope.engine.create(self.sets, sql("mining/no_sets"))

    def new_items(self, classes: Sql, counts: Sql, first_position: int = 1) -> Statement:
        return sql(
            "mining/new_items",
            classes=classes,
            counts=counts,
            first_position=first_position,
            is_gated=self.space.is_gated,
        )

    def tracked(self, least: int = 0) -> Statement:
        """The sets of the space, single items too, with a count of `least` or more."""
        return self._union(f"covers = 3 AND n >= {least}", f"NOT {SIDE} AND n >= {least}")

    def known(self, least: int = 0) -> Statement:
        """The same, with the sets and items outside the space."""
        return self._union(f"covers IS NOT NULL AND n >= {least}", f"n >= {least}")

    def border(self) -> Statement:
        return self._union(f"{WAITING} AND n > 0", f"{BORDER} AND n > 0")

    def expanded_items(self) -> Statement:
        return rows_of(self.items, "expanded")

    def _union(self, item_test: str, set_test: str) -> Statement:
        items, sets = rows_of(self.items, item_test), rows_of(self.sets, set_test)
        return sql("mining/items_and_sets", items=items, sets=sets)

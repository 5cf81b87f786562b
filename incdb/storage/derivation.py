"""Deriving the baskets that a query mines from the baskets of its source.

Queries, views and analyses all get their baskets through a `Derivation`. The search and the
maintenance algorithms then run on the derived baskets as they would on any others.
"""

from typing import NamedTuple

from incdb.engine.engine import Table
from incdb.engine.sql import Sql, as_select
from incdb.storage.baskets import BasketStore, Snapshot
from incdb.storage.dictionary import Dictionary
from incdb.storage.increment import Increment, revisited


class Transition(NamedTuple):
    """The two snapshots of a store between which a refresh moves a view."""

    store: BasketStore
    before: Snapshot
    after: Snapshot
    max_size: int | None
    derived: Sql
    """The table in which the view may store its derived baskets."""

    @property
    def stored(self) -> tuple[BasketStore, Snapshot, Snapshot, int | None]:
        return self.store, self.before, self.after, self.max_size


class Derivation:
    """The base class leaves the baskets as they are.

    If a derived basket depends on one source basket alone, a subclass overrides only `derive`.
    If it depends on the customer's other baskets, it overrides `increment` and `store` too.
    """

    info: Sql | None = None
    """The item info of the derived items, with `incdb_label`, if they are not the source's items.

    If each id is confined to one side of a rule, so is each of its rows.
    """
    conflicts: Sql | None = None
    """Pairs of ids, `first` and `second`, that no set may contain together."""

    def __init__(self, stored: Dictionary, derived: Dictionary | None = None):
        self.stored = stored
        """The ids of the source's items."""
        self.dictionary = derived or stored
        """The ids in derived baskets. An id must keep its meaning as `stored` gains items."""

    @property
    def is_identity(self) -> bool:
        return type(self) is Derivation

    def derive(self, baskets: Sql) -> Sql:
        """Map baskets (segment, items, …) to derived ones, keeping all their other columns."""
        return baskets

    def is_same_as(self, earlier: "Derivation") -> bool:
        """Whether it maps baskets as one made from earlier item info did. If not, views re-mine."""
        return True

    def from_lines(self, lines: Sql, size: int, max_size: int | None) -> Table:
        """Group `size` lines into baskets, leave out those above `max_size`, and derive."""
        return self._table(self.derive(self.stored.baskets(lines, size, max_size)))

    def increment(self, transition: Transition) -> Increment:
        """The derived baskets that came and went."""
        stored = Increment.between(*transition.stored)
        if self.is_identity or not stored.size:
            return stored
        return Increment.of(stored.engine, self._table(self.derive(stored.rows)))

    def store(self, transition: Transition, *, anew: bool) -> Sql | None:
        """Bring the view's stored derived baskets up to date, and return them if it has any.

        They are derived `anew`, or else changed as the call of `increment` found.
        """
        return None

    def of_customers(self, transition: Transition) -> Table:
        """All derived baskets of the changed customers, before (weight -1) and after (weight 1)."""
        return self._table(self.derive(revisited(*transition.stored)))

    def _table(self, baskets: Sql) -> Table:
        if isinstance(baskets, Table):
            return baskets
        return self.stored.engine.shards.make("baskets", as_select(baskets))

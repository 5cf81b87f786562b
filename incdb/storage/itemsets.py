"""Itemsets with exact counts: the two tables that a search fills, and that a view keeps.

An itemset is a list of item ids, rarest first, and a 128-bit `key`: the XOR of its items' codes.
So removing an item from a key takes one XOR, and every join between sets is on a single number.

A set is *expanded* if it reaches the tracking threshold, so that the search extends it. A
*candidate* is a set in the search space whose items, and whose subsets in that space, are all
expanded. A candidate that occurs is either expanded itself, or on the negative *border*. A *side*
is a set outside the search space that is counted because it is one side of a rule.
"""

from dataclasses import dataclass, replace

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import TRUE, Slot, Sql, Statement, name, rows_of, sql, union
from incdb.storage.per_segment import PerSegment

_EXPANDED, _BORDER, _SIDE = "role = 'expanded'", "role = 'border'", "role = 'side'"
_BORDER_ITEM = "covers IS NOT NULL AND NOT expanded"
_ITEM_AS_SET = "code AS key, segment, [id] AS items, n"
_NO_COUNTS = Statement("SELECT 0 AS id, 0 AS n LIMIT 0")


@dataclass(frozen=True)
class Space:
    """The search space that a constraint leaves. `mining/search/space.py` explains the terms."""

    groups: tuple[str, ...]
    """Conditions on a single item. For each one, a set must contain an item that satisfies it."""
    is_gated: bool
    """Whether an infrequent item is put on the border in place of all its supersets.

    If not, the border is exactly the ICAP paper's, where every set satisfies all the groups.
    """
    premise: str
    """The pushed-down constraint, as text. If it changes, the stored sets cannot be reused."""


@dataclass(frozen=True)
class ItemsetTable:
    """Owns the tables whose columns are in `sql/storage/itemsets.sql`.

    Unless it says otherwise, a method that returns sets returns the columns key, segment, items and
    n (the count), and includes the sets of one item.
    """

    engine: Engine
    items: Sql
    sets: Sql
    space: Space
    among: Sql = TRUE
    """A condition on `segment`. The rows of other segments are neither read nor changed."""

    @staticmethod
    def scratch(engine: Engine, space: Space) -> "ItemsetTable":
        return ItemsetTable(engine, engine.scratch("items"), engine.scratch("sets"), space)

    def within(self, segments: Sql) -> "ItemsetTable":
        return replace(self, among=segments)

    # Creating

    def create(self, classes: Sql, counts: Sql, *, include_absent: bool = False) -> None:
        """Create the table of the items in `classes` (id, segment, covers), and one of sets.

        An item that has no row in `counts` (id, n) is left out, unless `include_absent`.
        """
        items = self._sql(
            "items", classes=classes, counts=counts, include_absent=include_absent, are_new=False
        )
        self.engine.create(self.items, items)
        self.engine.create(self.sets, self._sql("sets"))

    def for_partition(self, counts: Sql, least: PerSegment) -> "ItemsetTable":
        """Scratch tables for a part of the baskets, in which the items have these `counts`.

        Items whose count in all the baskets is below `least` are excluded from the search.
        """
        local = ItemsetTable.scratch(self.engine, self.space)
        items = self._sql("partition_items", counts=counts, least=least.of())
        self.engine.create(local.items, items)
        self.engine.create(local.sets, self._sql("sets"))
        return local

    def copy_near(self, target: "ItemsetTable", least: PerSegment) -> None:
        """Copy the sets to `target`, except those on the border with a count below `least`."""
        near = self._sets(f"NOT {_BORDER} OR n >= {least.of()}")
        if self.among == TRUE:
            self.engine.create(target.sets, near)
        else:
            self.engine.delete(target.sets, self.among)
            self.engine.insert(target.sets, near)

    def copied(self) -> "ItemsetTable":
        """A copy whose sets are in a scratch table."""
        return replace(self, sets=self.engine.make("sets", self.sets))

    # Reading

    def reaching(self, least: PerSegment) -> Statement:
        """The sets of the space that have a count of `least` or more."""
        enough = f"n >= {least.of()}"
        return self._items_and_sets(f"covers = 3 AND {enough}", f"NOT {_SIDE} AND {enough}")

    def known(self, least: PerSegment) -> Statement:
        """Like `reaching`, but with the sets and items outside the space too."""
        return self._items_and_sets(
            f"covers IS NOT NULL AND n >= {least.of()}", f"n >= {least.of()}"
        )

    def border(self) -> Statement:
        """The sets on the border that occur in some basket."""
        return self._items_and_sets(f"{_BORDER_ITEM} AND n > 0", f"{_BORDER} AND n > 0")

    def without_border(self) -> Statement:
        """The whole rows of the sets of two items or more that are not on the border."""
        return self._sets(f"NOT {_BORDER}")

    def item_rows(self, least: PerSegment | None = None) -> Statement:
        """id, segment, code, covers, position and n of the items, or those that reach `least`."""
        return self._items_where(f"n >= {least.of()}" if least else TRUE)

    def border_items(self) -> Statement:
        return self._items_where(_BORDER_ITEM)

    def expanded_items(self) -> Statement:
        return self._items_where("expanded")

    def expanded_singletons(self) -> Statement:
        """The expanded items, as sets of one item."""
        return self._items_where("expanded", _ITEM_AS_SET)

    def last_id(self) -> int | None:
        """The highest id of an item that is in some basket."""
        return self.engine.value(self._items_where("n > 0", "max(id)")) or None

    def expanded(self, depths: str = TRUE) -> Statement:
        """key, segment, items, depth, spare and n of the expanded sets of two items or more."""
        return self._sets(f"{_EXPANDED} AND {depths}", "* EXCLUDE (role)")

    def longer(self, *, listed_only: bool = False) -> Statement:
        """key and items of the sets of two items or more.

        `listed_only` leaves out depths 0 and 1, which a kernel counts without a candidate list.
        """
        return self._sets(f"depth > 1 OR {_SIDE}" if listed_only else TRUE, "key, items")

    def unknown(self, sets: Sql) -> Statement:
        """The rows of `sets` whose key is not in this table."""
        return self._sql("unknown", given=sets)

    def sizes(self) -> tuple[int, int]:
        """The numbers of sets of two items or more that are off the border, and on it."""
        return self.engine.row(self._sql("sizes"))

    def ceilings(self, below: PerSegment | None = None) -> Statement:
        """The highest count `n` on each segment's border.

        With `below`, only sets of two items or more that have a lower count are considered.
        """
        rows = self._sets(f"{_BORDER} AND n < {below.of()}") if below else self.border()
        return sql("storage/itemsets:ceilings", sets=rows)

    def fallen_below(self, floor: PerSegment) -> Table:
        """The expanded items and sets whose count has fallen below `floor`."""
        select = self._sql("fallen", floor=floor.of())
        return self.engine.make("fallen", select)

    # Updating

    def add_items(self, classes: Sql, counts: Sql = _NO_COUNTS) -> None:
        """Add the new items in `classes`, as the rarest so far, and add `counts` (id, n) to all."""
        changed = self._sql("changed_items", classes=classes, counts=counts)
        rows = self._sql("items", classes=changed, counts=counts, include_absent=True, are_new=True)
        self._run("add_items", changed=rows)

    def add_item_counts(self, counts: Sql) -> None:
        self._add_counts(self.items, counts, "id")

    def add_counts(self, counts: Sql) -> int:
        """Add `counts` (key, n) to the stored counts. Returns the number of sets that changed."""
        return self._add_counts(self.sets, counts, "key")

    def add_few_baskets(self, baskets: Sql, size: int) -> None:
        """Count `size` baskets (items, weight of 1 or -1) in the sets, in one statement."""
        self._run("add_few_baskets", baskets=baskets, size=size)

    def add(self, counted: Sql, tracking: PerSegment | None, *, with_border: bool = True) -> int:
        """Add candidates, which are expanded if they reach `tracking`, and else on the border.

        Returns the number of sets added.
        """
        least = tracking.of() if tracking else None
        select = self._sql("with_roles", counted=counted, tracking=least, with_border=with_border)
        return self.engine.insert(self.sets, select)

    def add_sides(self, counted: Sql) -> None:
        self.engine.insert(self.sets, self._sql("as_sides", counted=counted))

    def keep_sides(self, needed: Sql) -> None:
        """Delete the sides that are not among the `needed` ones."""
        self._run("keep_sides", needed=needed)

    def promote_items(self, tracking: PerSegment) -> None:
        """Expand the items that reach the tracking threshold."""
        self._run("promote_items", tracking=tracking.of())

    def promote(self, tracking: PerSegment) -> Table:
        """Expand the border sets that reach `tracking`. Returns their first `id` and `depth`."""
        promoted = self.engine.make("promoted", self._sql("promotable", tracking=tracking.of()))
        self.promote_items(tracking)
        self._run("promote_sets", tracking=tracking.of())
        return promoted

    def demote(self, fallen: Table) -> None:
        """Move the result of `fallen_below` to the border, and delete its supersets."""
        self._run("demote", fallen=fallen)

    def drop_absent(self) -> None:
        """Delete the sets that are in no basket. Only for a table that keeps no border."""
        self.engine.delete(self.sets, f"n = 0 AND {self.among}")

    def drop_border(self, *, absent_only: bool = False) -> None:
        """Delete the border.

        With `absent_only`, delete just its sets of depths 0 and 1 that have a count of 0. A kernel
        finds those again if they occur.
        """
        test = f"{_BORDER} AND n = 0 AND depth < 2" if absent_only else _BORDER
        self.engine.delete(self.sets, f"{test} AND {self.among}")

    def _sql(self, statement: str, **slots: Slot) -> Statement:
        own = {"items": self.items, "sets": self.sets, "among": self.among}
        return sql(f"storage/itemsets:{statement}", **own, is_gated=self.space.is_gated, **slots)

    def _run(self, statement: str, **slots: Slot) -> None:
        self.engine.run(self._sql(statement, **slots))

    def _items_where(self, test: str, columns: str = "*") -> Statement:
        return rows_of(self.items, f"({test}) AND {self.among}", columns)

    def _sets(self, test: str, columns: str = "*") -> Statement:
        return rows_of(self.sets, f"({test}) AND {self.among}", columns)

    def _items_and_sets(self, item_test: str, set_test: str) -> Statement:
        items = self._items_where(item_test, _ITEM_AS_SET)
        return union([items, self._sets(set_test, "key, segment, items, n")])

    def _add_counts(self, table: Sql, counts: Sql, key: str) -> int:
        update = self._sql("add_counts", table=table, counts=counts, key=name(key))
        return int(self.engine.value(update))

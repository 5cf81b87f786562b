"""Itemsets with exact counts: the two tables that a search fills, and that a view keeps.

An itemset is a list of item ids, rarest first, and a 128-bit `key`: the XOR of its items' codes.
A subset's key is therefore one XOR away, and every join between sets is on a single number.

A *candidate* is a set of the space whose items, and whose subsets in the space, are all *expanded*:
they reach the tracking threshold. A candidate that occurs is either expanded itself, or on the
negative *border*. A *side* lies outside the space, and is counted because a rule has it as one.
"""

from dataclasses import dataclass, replace

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import TRUE, Sql, Statement, rows_of, sql, union
from incdb.storage.per_segment import PerSegment

_EXPANDED, _BORDER, _SIDE = "role = 'expanded'", "role = 'border'", "role = 'side'"
_BORDER_ITEM = "covers IS NOT NULL AND NOT expanded"
_NO_COUNTS = Statement("SELECT 0 AS id, 0 AS n LIMIT 0")


@dataclass(frozen=True)
class Space:
    """The sets that a search looks at. `mining/search/space.py` chooses it, and says more."""

    groups: tuple[str, ...]
    """Conditions on an item's facts. Each set has an item that meets each."""
    is_gated: bool
    """Whether an infrequent item stands on the border for all its supersets.

    If not, the border is exactly the ICAP paper's, on which every set hits the groups.
    """
    premise: str
    """The push-down that the space came from."""


@dataclass(frozen=True)
class ItemsetTable:
    """Owns the tables whose columns are in `sql/storage/itemsets.sql`.

    A method that gives "sets" gives key, segment, items and n, with single items among them.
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

    # Making

    def create(self, classes: Sql, counts: Sql, *, absent_too: bool = False) -> None:
        """Make the tables, with no sets, for the items with `classes` (id, segment, covers).

        An item that has no row in `counts` (id, n) is left out, unless `absent_too`.
        """
        place = Sql("row_number() OVER (ORDER BY n, id)")
        self.engine.create(self.items, self._items(classes, counts, place, absent_too))
        self.engine.create(self.sets, sql("storage/itemsets:sets"))

    def for_partition(self, counts: Sql, least: PerSegment) -> "ItemsetTable":
        """Scratch tables for a part of the baskets, in which the items have these `counts`.

        Items whose count in all the baskets is below `least` are excluded from the search.
        """
        local = ItemsetTable.scratch(self.engine, self.space)
        slots = {"items": self.items, "counts": counts, "least": least.of()}
        self.engine.create(local.items, sql("storage/itemsets:partition_items", **slots))
        self.engine.create(local.sets, sql("storage/itemsets:sets"))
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
        return replace(self, sets=self.engine.make("sets", rows_of(self.sets)))

    # Reading

    def reaching(self, least: PerSegment) -> Statement:
        """The sets of the space that have a count of `least` or more."""
        enough = f"n >= {least.of()}"
        return self._both(f"covers = 3 AND {enough}", f"NOT {_SIDE} AND {enough}")

    def known(self, least: PerSegment) -> Statement:
        """Like `reaching`, but with the sets and items outside the space too."""
        return self._both(f"covers IS NOT NULL AND n >= {least.of()}", f"n >= {least.of()}")

    def border(self) -> Statement:
        """The sets on the border that occur."""
        return self._both(f"{_BORDER_ITEM} AND n > 0", f"{_BORDER} AND n > 0")

    def item_rows(self, least: PerSegment | None = None) -> Statement:
        """id, segment, code, covers, position and n of the items, or those that reach `least`."""
        return self._items_where(f"n >= {least.of()}" if least else TRUE)

    def border_items(self) -> Statement:
        return self._items_where(_BORDER_ITEM)

    def expanded_items(self) -> Statement:
        return self._items_where("expanded")

    def has_unexpanded_items(self) -> bool:
        """Whether some basket has an item that is not expanded."""
        return bool(self.engine.count(self._items_where("n > 0 AND NOT expanded")))

    def expanded(self, depths: str = TRUE) -> Statement:
        """key, segment, items, depth, spare and n of the expanded sets of two items or more."""
        return self._sets(f"{_EXPANDED} AND {depths}", "* EXCLUDE (role)")

    def longer(self, *, listed_only: bool = False) -> Statement:
        """key and items of the sets of two items or more.

        `listed_only` leaves out those that a kernel finds by itself: candidates of depth 0 and 1.
        """
        return self._sets(f"depth > 1 OR {_SIDE}" if listed_only else TRUE, "key, items")

    def unknown(self, sets: Sql) -> Statement:
        """The rows of `sets` whose key is not in this table."""
        return sql("storage/itemsets:unknown", sets=sets, known=self._sets(TRUE, "key"))

    def sizes(self) -> tuple[int, int]:
        """The number of longer sets off the border, and on it."""
        counts = f"count(*) FILTER (NOT {_BORDER}), count(*) FILTER ({_BORDER})"
        return self.engine.row(rows_of(self.sets, columns=counts))

    def ceilings(self, below: PerSegment | None = None) -> Statement:
        """The highest count `n` on each segment's border, or on its longer sets `below` a count."""
        rows = self._sets(f"{_BORDER} AND n < {below.of()}") if below else self.border()
        return sql("storage/itemsets:ceilings", sets=rows)

    def sunken(self, floor: PerSegment) -> Table:
        """The expanded items and sets whose count has fallen below `floor`."""
        slots = {"items": self.item_rows(), "sets": self._sets(TRUE), "floor": floor.of()}
        return self.engine.make(
            "sunken", sql("storage/itemsets:sunken", **slots, is_gated=self.space.is_gated)
        )

    # Changing

    def add_items(self, classes: Sql) -> None:
        """Add the items in `classes` that are new. They are ordered as the rarest so far."""
        new = rows_of(classes, f"id > (SELECT coalesce(max(id), 0) FROM {self.items})")
        self.engine.insert(self.items, self._items(new, _NO_COUNTS, Sql("-id"), True))

    def add_item_counts(self, counts: Sql) -> None:
        self._add(self.items, counts, "id")

    def add_counts(self, counts: Sql) -> int:
        """Add `counts` (key, n) to the sets'. Returns the number of sets that changed."""
        return self._add(self.sets, counts, "key")

    def add_few_baskets(self, baskets: Sql, size: int) -> None:
        """Count `size` baskets (items, weight of 1 or -1) in the sets, in one statement."""
        slots = {"sets": self.sets, "among": self.among, "baskets": baskets}
        self.engine.run(sql("storage/itemsets:add_few_baskets", **slots, size=size))

    def add(self, counted: Sql, tracking: PerSegment | None, *, with_border: bool = True) -> None:
        """Add candidates, which are expanded if they reach `tracking`, and else on the border."""
        reaches = f"n >= {tracking.of()}" if tracking else "false"
        role = f"if({reaches}, 'expanded', 'border')"
        columns = f"key, segment, items, depth, spare, n, {role} AS role"
        self.engine.insert(self.sets, rows_of(counted, TRUE if with_border else reaches, columns))

    def add_sides(self, counted: Sql) -> None:
        self.engine.insert(
            self.sets, rows_of(counted, columns="key, segment, items, n, 'side' AS role")
        )

    def keep_sides(self, needed: Sql) -> None:
        """Delete the sides that are not among the `needed` ones."""
        self._delete(f"{_SIDE} AND key NOT IN ({rows_of(needed, columns='key')})")

    def promote_items(self, tracking: PerSegment) -> None:
        """Expand the items that reach the tracking threshold."""
        rising = f"{_BORDER_ITEM} AND n >= {tracking.of()} AND {self.among}"
        self.engine.run(f"UPDATE {self.items} SET expanded = true WHERE {rising}")

    def promote(self, tracking: PerSegment) -> Table:
        """Expand the border's sets that reach `tracking`. Returns their first `id` and `depth`."""
        reaches = f"n >= {tracking.of()}"
        items = self._items_where(f"{_BORDER_ITEM} AND {reaches}", "id, 0 AS depth")
        sets = self._sets(f"{_BORDER} AND {reaches}", "items[1], depth")
        promoted = self.engine.make("promoted", union([items, sets]))
        self.promote_items(tracking)
        rising = f"{_BORDER} AND {reaches} AND {self.among}"
        self.engine.run(f"UPDATE {self.sets} SET role = 'expanded' WHERE {rising}")
        return promoted

    def demote(self, sunken: Table) -> None:
        """Move the `sunken` items and sets to the border, and delete their supersets."""
        tables = {"items": self.items, "sets": self.sets, "sunken": sunken}
        self.engine.run(sql("storage/itemsets:demote", **tables, among=self.among))

    def drop_border(self, *, absent_only: bool = False) -> None:
        """Delete the border, or just its absent sets that a kernel would find if they occurred."""
        self._delete(f"{_BORDER} AND n = 0 AND depth < 2" if absent_only else _BORDER)

    def _items(self, classes: Sql, counts: Sql, place: Sql, absent_too: bool) -> Statement:
        return sql(
            "storage/itemsets:items",
            classes=classes,
            counts=counts,
            place=place,
            join=Sql("LEFT JOIN" if absent_too else "JOIN"),
            is_gated=self.space.is_gated,
        )

    def _items_where(self, test: str, columns: str = "*") -> Statement:
        return rows_of(self.items, f"({test}) AND {self.among}", columns)

    def _sets(self, test: str, columns: str = "*") -> Statement:
        return rows_of(self.sets, f"({test}) AND {self.among}", columns)

    def _both(self, item_test: str, set_test: str) -> Statement:
        items = self._items_where(item_test, "code AS key, segment, [id] AS items, n")
        return union([items, self._sets(set_test, "key, segment, items, n")])

    def _add(self, table: Sql, counts: Sql, key: str) -> int:
        changes = rows_of(counts, "n != 0", f"{key} AS changed, n AS change")
        update = f"UPDATE {table} SET n = n + change FROM ({changes}) WHERE {key} = changed"
        return int(self.engine.value(update))

    def _delete(self, test: str) -> None:
        self.engine.delete(self.sets, f"{test} AND {self.among}")

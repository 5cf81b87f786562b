"""Which baskets hold which sets, for measures that a count of bits cannot give.

As in `conditional.py`, a set is looked for in the baskets that hold its first item, *cut* down to
the items of the sets that begin with it. Equal cuts are a *class*. There are far fewer of those
than baskets, so a measure is first added up in each class. Then the classes go down a trie of the
sets together, a level at a time, each as far as it has the items. Single items are read straight
from the baskets.
"""

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.storage.dictionary import lookup

ANY_CUT = "any_value(root) AS root, any_value(cut) AS cut"
"""Aggregates that keep what `members` needs of a class."""

_LAST_BIT = 2**14 - 1
_WORK_PER_BASKET = 100


class Classes:
    def __init__(self, engine: Engine, sets: Sql, baskets: Sql, carried: dict[str, str]):
        """`sets` has the key and the items of each. `carried` is SQL over a basket, by name."""
        self.engine, longer = engine, rows_of(sets, "len(items) > 1")
        table, self._carried = engine.held("baskets", baskets), join(carried)
        columns = join(["items", *(f"{value} AS {name}" for name, value in carried.items())])
        self._baskets = slices(engine, table, _WORK_PER_BASKET * table.size, columns)
        used = rows_of(longer, columns="DISTINCT unnest(items) AS id")
        codes = lookup(rows_of(used, columns="id, md5_number(id::VARCHAR) AS value"))
        self._codes = engine.make("codes", codes)
        highest = engine.value(rows_of(self._codes, columns="len(by_id)")) or 0
        self._last_bit = min(_LAST_BIT, (1 << highest.bit_length()) - 1)
        masks = sql("mining/classes:masks", sets=longer, last_bit=self._last_bit)
        self._masks = engine.make("masks", masks)
        self.trie = engine.make("trie", sql("mining/classes:trie", sets=sets))
        """Its rows have a `node` and, if they stand for one of the sets, its `key`."""

    def singles(self) -> Statement:
        """node, id and the carried columns, for each basket that holds each set of one item."""
        slots = {"trie": self.trie, "carried": self._carried}
        return union(sql("mining/classes:singles", **slots, baskets=part) for part in self._baskets)

    def cuts(self) -> Statement:
        """class, root, cut and the carried columns, for each basket's roots of longer sets."""
        slots = {"masks": self._masks, "codes": rows_of(self._codes), "carried": self._carried}
        return union(
            sql("mining/classes:cuts", **slots, baskets=part, last_bit=self._last_bit)
            for part in self._baskets
        )

    def members(self, cuts: Sql) -> Table:
        """The items of the classes that some `cuts` are in, for `held`, with no amounts."""
        each = rows_of(cuts, columns=f"class, {ANY_CUT}")
        columns = "class, root, unnest(cut) AS id, 0 AS amount"
        return self.engine.make(
            "members", rows_of(Statement(f"{each} GROUP BY class"), columns=columns)
        )

    def held(self, members: Table) -> Statement:
        """Each longer set's `node` that each `class` holds, and its items' `amount` there.

        `members` has each item `id` of each `class`, with its `root` and an `amount`.
        """
        engine, tables = self.engine, {"members": members, "trie": self.trie}
        levels = [engine.make("held", sql("mining/classes:first_nodes", **tables))]
        for size in range(2, 1 + (engine.value(rows_of(self.trie, columns="max(size)")) or 0)):
            step = "mining/classes:second_nodes" if size == 2 else "mining/classes:later_nodes"
            levels.append(engine.make("held", sql(step, **tables, held=levels[-1], size=size)))
        is_set = f"node IN (SELECT node FROM {self.trie} WHERE key IS NOT NULL AND size > 1)"
        return rows_of(union(rows_of(level) for level in levels), is_set)

    def by_key(self, sums: Statement) -> Statement:
        """The same `sums` (node, …), by their sets' keys."""
        keys = rows_of(self.trie, columns="node, key")
        return rows_of(Sql(f"({keys}) JOIN ({sums}) USING (node)"), columns="* EXCLUDE (node)")

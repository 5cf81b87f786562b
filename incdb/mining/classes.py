"""Which baskets hold which sets, for measures that a count of bits cannot give.

As in `conditional.py`, a set is looked for in the baskets that hold its first item, *cut* down to
the items of the sets that begin with it. Equal cuts are a *class*. There are far fewer of those
than baskets, so a measure is first added up in each class. Then the classes go down a trie of the
sets together, a level at a time, each as far as it has the items.
"""

from incdb.engine.engine import Engine, Table
from incdb.engine.slicing import slices
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.storage.dictionary import lookup

_LAST_BIT = 2**14 - 1
_WORK_PER_BASKET = 100


class Classes:
    def __init__(self, engine: Engine, sets: Sql):
        """`sets` has the key and the items of each."""
        self.engine, sets = engine, rows_of(sets, "len(items) > 0")
        used = rows_of(sets, columns="DISTINCT unnest(items) AS id")
        codes = lookup(rows_of(used, columns="id, md5_number(id::VARCHAR) AS value"))
        self._codes = engine.make("codes", codes)
        highest = engine.value(rows_of(self._codes, columns="len(by_id)")) or 0
        self._last_bit = min(_LAST_BIT, (1 << highest.bit_length()) - 1)
        masks = sql("mining/classes:masks", sets=sets, last_bit=self._last_bit)
        self._masks = engine.make("masks", masks)
        self.trie = engine.make("trie", sql("mining/classes:trie", sets=sets))
        """Its rows have a `node` and, if they stand for one of the sets, its `key`."""

    def cuts(self, baskets: Table, carried: list[str]) -> Statement:
        """class, root, cut and the `carried` columns of `baskets`, once for each root in each."""
        return union(
            sql(
                "mining/classes:cuts",
                baskets=part,
                masks=self._masks,
                codes=rows_of(self._codes),
                last_bit=self._last_bit,
                carried=join(carried),
            )
            for part in slices(self.engine, baskets, _WORK_PER_BASKET * baskets.size)
        )

    def members(self, cuts: Sql) -> Table:
        """The items of the classes that some `cuts` are in, for `held`, with no amounts."""
        each = rows_of(cuts, columns="class, any_value(root) AS root, any_value(cut) AS cut")
        columns = "class, root, unnest(cut) AS id, 0 AS amount"
        return self.engine.make(
            "members", rows_of(Statement(f"{each} GROUP BY class"), columns=columns)
        )

    def held(self, members: Table) -> Statement:
        """Each `node` that each `class` holds, and the sum of its items' `amount` there.

        `members` has each item `id` of each `class`, with its `root` and an `amount`.
        """
        engine, tables = self.engine, {"members": members, "trie": self.trie}
        levels = [engine.make("held", sql("mining/classes:first_nodes", **tables))]
        for size in range(2, 1 + (engine.value(rows_of(self.trie, columns="max(size)")) or 0)):
            step = "mining/classes:second_nodes" if size == 2 else "mining/classes:later_nodes"
            levels.append(engine.make("held", sql(step, **tables, held=levels[-1], size=size)))
        return union(rows_of(level) for level in levels)

    def by_key(self, sums: Statement) -> Statement:
        """The `sums` (node, …) of the nodes that are sets, by their keys."""
        keys = rows_of(self.trie, "key IS NOT NULL", "node, key")
        return rows_of(Sql(f"({keys}) JOIN ({sums}) USING (node)"), columns="* EXCLUDE (node)")

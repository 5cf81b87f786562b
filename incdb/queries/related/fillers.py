"""The bestsellers that may fill up a basket's suggestions, under the constraints on its pairs.

Items that no constraint tells apart are of one *kind*, and share their fillers. Those are looked
for among ever more of the bestsellers, as the first few usually hold enough.
"""

from collections.abc import Iterator, Sequence

from incdb.cfq import tree
from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.mining.budget import Budget
from incdb.mining.question import Question
from incdb.mining.scope import Scope
from incdb.queries.related import ranking
from incdb.storage.dictionary import Dictionary

Constraints = Sequence[tuple[Question, Sql | None]]
"""Questions that have a `where`, each with the item info to judge it by."""


def placed(sellers: Sql) -> Statement:
    """Give `sellers` (by_value, item, n) their `place` in their segment, from 1."""
    place = "row_number() OVER (PARTITION BY by_value ORDER BY n DESC, item ASC)"
    return rows_of(sellers, columns=f"by_value, item, {place} AS place")


class Fillers:
    def __init__(self, engine: Engine, sellers: Sql, constraints: Constraints, items: Sql):
        """`items` (item) are those that fillers may be asked for, beside the `sellers`."""
        every = union(rows_of(rows, "item IS NOT NULL", "item") for rows in (sellers, items))
        numbered = engine.make("dictionary", sql("queries/suggestions:dictionary", items=every))
        dictionary = Dictionary(engine, numbered)
        self._engine, self._items = engine, numbered
        self.scopes = [Scope(asked, dictionary, info, Budget()) for asked, info in constraints]
        joins, facts = [], ["0"]
        for number, scope in enumerate(self.scopes):
            joins.append(f"JOIN {scope.facts} AS facts{number} USING (id)")
            facts += [f"facts{number}.{fact}" for fact in scope.constraint.facts]
        equal = list(self._equal_facts())
        slots = {"joins": join(joins, " "), "facts": join(facts)}
        slots["lhs"], slots["rhs"] = (join(["0", *(e[side] for e in equal)]) for side in (0, 1))
        kinds = sql("queries/suggestions:kinds", items=numbered, **slots)
        self.kinds = engine.make("kinds", kinds)
        """Each `item` and its `kind`."""
        known = Sql(f"({placed(sellers)}) JOIN {self.kinds} USING (item)")
        self._sellers = engine.make("sellers", rows_of(known))

    def allowed(self, pairs: Sql) -> Statement:
        """Those of some `pairs` (item, related, …) that satisfy the constraints."""
        keyed = sql("queries/suggestions:keyed", pairs=pairs, items=self._items)
        return rows_of(self._passing(keyed)[-1], columns="* EXCLUDE (lhs_key, rhs_key)")

    def first(self, wanted: Sql, most: int) -> Table:
        """For some `wanted` (by_value, kind), up to so many allowed sellers (item, place) each."""
        engine, start, end = self._engine, 0, 2 * most
        short = engine.make("short", rows_of(wanted, columns="DISTINCT by_value, kind"))
        columns = "by_value, id AS kind, item, place"
        found = engine.make("fillers", rows_of(self._sellers, "false", columns))
        while short.size and start < self._sellers.size:
            slots = {"short": short, "kinds": self.kinds, "sellers": self._sellers}
            passing = self._passing(sql("queries/suggestions:tried", **slots, start=start, end=end))
            engine.insert(found, sql("queries/suggestions:first", allowed=passing[-1], most=most))
            left = sql("queries/suggestions:still_short", short=short, found=found, most=most)
            spent, short = short, engine.make("short", left)
            engine.drop(spent, *passing)
            start, end = end, min(8 * end, self._sellers.size)
        engine.drop(short)
        return found

    def _passing(self, pairs: Statement) -> list[Table]:
        """The pairs of ids that are left after each constraint."""
        tables = []
        for scope in self.scopes:
            allowed = ranking.allowed(scope, pairs)
            tables.append(self._engine.make("allowed", allowed, scope.constraint.values))
            pairs = rows_of(tables[-1])
        return tables

    def _equal_facts(self) -> Iterator[tuple[str, str]]:
        """The facts that `lhs.type = rhs.type` and the like make equal, for a join to match."""
        for number, scope in enumerate(self.scopes):
            for node in tree.conjuncts(scope.constraint.root):
                if isinstance(node, tree.Sets) and not node.negated:
                    names = {
                        ref.side: scope.constraint.names.name(ref.attribute)
                        for ref in (node.left, node.right)
                    }
                    is_alike = node.left.attribute.type == node.right.attribute.type
                    is_known = set(names.values()) <= scope.constraint.facts.keys()
                    if is_alike and is_known and names.keys() == {"lhs", "rhs"}:
                        yield f"facts{number}.{names['lhs']}", f"facts{number}.{names['rhs']}"

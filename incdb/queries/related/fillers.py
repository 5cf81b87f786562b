"""The bestsellers that may fill up a basket's suggestions, under the constraints on its pairs.

Items that no constraint tells apart are of one *kind*, and have the same fillers. The search tries
the bestsellers in growing batches, because the first batch usually has enough.
"""

from collections.abc import Iterator, Sequence

from incdb.cfq import tree
from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile, Statement, join, rows_of
from incdb.mining.budget import Budget
from incdb.mining.question import Question
from incdb.mining.scope import Scope
from incdb.queries.related import ranking
from incdb.storage.dictionary import Dictionary

_sql = SqlFile("queries/related/fillers")

Constraints = Sequence[tuple[Question, Sql | None]]
"""Questions that have a `where`, each with the item info that it is evaluated on."""


def by_sales(sellers: Sql) -> Statement:
    """Give `sellers` (by_value, item, n) their `place` in their segment, from 1."""
    return _sql("by_sales", sellers=sellers)


class Fillers:
    def __init__(self, engine: Engine, sellers: Sql, constraints: Constraints, items: Sql):
        """`sellers` may be suggested, for baskets that have those or other `items` (item)."""
        self._engine = engine
        numbered = _sql("dictionary", sellers=sellers, items=items)
        self._items = engine.make("dictionary", numbered)
        dictionary = Dictionary(engine, self._items)
        self.scopes = [Scope(asked, dictionary, info, Budget()) for asked, info in constraints]
        self.kinds = engine.make("kinds", self._kinds())
        """Each `item` and its `kind`."""
        tables = {"by_sales": by_sales(sellers), "kinds": self.kinds}
        self._sellers = engine.make("sellers", _sql("sellers", **tables))

    def allowed(self, pairs: Sql) -> Statement:
        """Those of some `pairs` (item, related, …) that satisfy the constraints."""
        keyed = _sql("with_ids", pairs=pairs, items=self._items)
        return rows_of(self._apply_constraints(keyed)[-1], columns="* EXCLUDE (lhs_key, rhs_key)")

    def first(self, wanted: Sql, most: int) -> Table:
        """For each of the `wanted` (by_value, kind), its first `most` fillers (item, place)."""
        engine, start, end = self._engine, 0, 2 * most
        short = engine.make("short", _sql("wanted", kinds=wanted))
        found = engine.make("fillers", _sql("none", sellers=self._sellers))
        while short.size and start < self._sellers.size:
            tables = {"short": short, "kinds": self.kinds, "sellers": self._sellers}
            batch = _sql("batch", **tables, start=start, end=end)
            passing = self._apply_constraints(batch)
            first = _sql("first", allowed=passing[-1], most=most)
            engine.insert(found, first)
            left = _sql("still_short", short=short, found=found, most=most)
            previous, short = short, engine.make("short", left)
            engine.drop(previous, *passing)
            start, end = end, min(8 * end, self._sellers.size)
        engine.drop(short)
        return found

    def _kinds(self) -> Statement:
        joins, facts = [], []
        for number, scope in enumerate(self.scopes):
            joins.append(f"JOIN {scope.facts} AS facts{number} USING (id)")
            facts += [f"facts{number}.{fact}" for fact in scope.constraint.facts]
        equal = list(self._equal_facts())
        return _sql(
            "kinds",
            items=self._items,
            joins=join(joins, " "),
            facts=join(["0", *facts]),
            lhs=join(["0", *(lhs for lhs, _ in equal)]),
            rhs=join(["0", *(rhs for _, rhs in equal)]),
        )

    def _apply_constraints(self, pairs: Sql) -> list[Table]:
        """The pairs of ids that are left after each constraint."""
        tables = []
        for scope in self.scopes:
            allowed = ranking.allowed(scope, pairs)
            tables.append(self._engine.make("allowed", allowed, scope.constraint.values))
            pairs = tables[-1]
        return tables

    def _equal_facts(self) -> Iterator[tuple[str, str]]:
        """The pairs of facts that a condition such as `lhs.type = rhs.type` makes equal."""
        for number, scope in enumerate(self.scopes):
            for node in tree.conjuncts(scope.constraint.root):
                if isinstance(node, tree.Sets) and not node.negated:
                    names = {
                        ref.side: scope.constraint.names.name(ref.attribute)
                        for ref in (node.left, node.right)
                    }
                    has_same_type = node.left.attribute.type == node.right.attribute.type
                    is_known = set(names.values()) <= scope.constraint.facts.keys()
                    if has_same_type and is_known and names.keys() == {"lhs", "rhs"}:
                        yield f"facts{number}.{names['lhs']}", f"facts{number}.{names['rhs']}"

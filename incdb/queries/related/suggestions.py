"""Items to suggest for baskets from their items' partners, filled up with bestsellers."""

from functools import cached_property, partial

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile, Statement, join, name, rows_of
from incdb.mining import notes
from incdb.queries.related.fillers import Constraints, Fillers, by_sales
from incdb.queries.sellers import Sellers

BITS = 100
"""A score's square is counted in whole units of 2 ** -BITS."""

_sql = SqlFile("queries/related/suggestions")


class Suggestions:
    """`n` suggestions for each of some `baskets` (basket, tid, by_value, items).

    `basket` is a number that identifies the row.
    """

    def __init__(
        self,
        engine: Engine,
        lists: Sql,
        sellers: Sellers,
        baskets: Table,
        n: int,
        more: Constraints = (),
    ):
        """`lists` is the answer with its `by_value`. `more` constraints are added to its own."""
        self._lists, self._engine, self._sellers = lists, engine, sellers
        self._baskets, self._more = baskets, more
        self._constraints = [*self._sellers.constraints, *more]
        lines = _sql("lines", baskets=baskets)
        self._lines = engine.make("lines", lines)
        self._n = min(n, 2**31)
        self.table = self._best()
        """basket, item and its `place` from 1. `score` and `because` are NULL for a filler."""
        self._fill()

    def rows(self, first: list[str]) -> Statement:
        """The suggestions as users see them, after some `first` columns of the `basket`."""
        question = self._sellers.question
        return _sql(
            "rows",
            suggestions=self.table,
            baskets=self._baskets,
            first=join(first),
            label=name(question.label) if question and question.label else None,
            info=self._sellers.info,
        )

    def notes(self) -> tuple[str, ...]:
        scopes = self._fillers.scopes[-len(self._more) :] if self._more else []
        return tuple(note for scope in scopes for note in notes.on_unknown(scope, scope.catalog))

    @cached_property
    def _fillers(self) -> Fillers:
        return Fillers(self._engine, self._sellers.items, self._constraints, self._lines)

    def _best(self) -> Table:
        engine, lines = self._engine, self._lines
        used = _sql("lists", lists=self._lists, lines=lines)
        lists: Sql = engine.make("lists", used)
        if self._more:
            lists = self._fillers.allowed(lists)
        offers = _sql("offers", lines=lines, lists=lists)
        step = partial(_sql, offers=offers, lines=lines, n=self._n, bits=BITS)
        best = engine.make("best", step("best"))
        return engine.make("suggestions", step("explained", best=best))

    def _fill(self) -> None:
        engine, n = self._engine, self._n
        step = partial(_sql, suggestions=self.table, lines=self._lines, n=n)
        short = engine.make("short", step("short", baskets=self._baskets))
        if not short.size:
            return
        if self._constraints:
            kinds = step("line_kinds", short=short, kinds=self._fillers.kinds)
            longest = engine.value(rows_of(short, columns="max(len(items))")) or 0
            fillers = self._fillers.first(kinds, n + longest)
            offered = step("allowed_sellers", kinds=kinds, fillers=fillers)
        else:
            offered = bestsellers(engine, self._sellers.items, short, n)
        engine.insert(self.table, step("fill", offered=offered, short=short))


def bestsellers(engine: Engine, sellers: Sql, baskets: Sql, n: int) -> Statement:
    """The first sellers (item, place) for each basket, of which at least `n` are not in it."""
    places = engine.make("places", by_sales(sellers))
    return _sql("bestsellers", baskets=baskets, sellers=places, n=n, most=places.size)

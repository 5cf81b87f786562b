"""Items to suggest for baskets from their items' partners, filled up with bestsellers."""

from functools import cached_property

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, name, rows_of, sql
from incdb.mining import notes
from incdb.queries.related.fillers import Constraints, Fillers, placed
from incdb.queries.sellers import Sellers
from incdb.sources.lines.item_info import KEY

BITS = 100
"""A score's square is counted in whole units of 2 ** -BITS."""


class Suggestions:
    """For `baskets` (basket, tid, by_value, items), of which the first column is a number."""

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
        self._lines = self._engine.make("lines", sql("queries/suggestions:lines", baskets=baskets))
        self._n = min(n, 2**31)
        self.table = self._best()
        """basket, item and its `place` from 1; and but for a filler, `score` and `because`."""
        self._fill()

    def rows(self, first: list[str]) -> Statement:
        """As users see them, after some `first` columns of the `basket`."""
        item, because = ["suggestion.item"], ["because"]
        if (question := self._sellers.question) and (label := question.label):
            labels = (
                f"(SELECT {KEY} AS known, {name(label)}::VARCHAR AS text FROM {self._sellers.info})"
            )
            item.append(f"(SELECT text FROM {labels} WHERE known = suggestion.item) AS label")
            because.append(f"(SELECT text FROM {labels} WHERE known = because) AS because_label")
        columns = join([*first, *item, "score", *because, "because IS NULL AS is_filler"])
        tables = {"suggestions": self.table, "baskets": self._baskets}
        return sql("queries/suggestions:rows", **tables, columns=columns)

    def notes(self) -> tuple[str, ...]:
        scopes = self._fillers.scopes[-len(self._more) :] if self._more else []
        return tuple(note for scope in scopes for note in notes.on_unknown(scope, scope.catalog))

    @cached_property
    def _fillers(self) -> Fillers:
        return Fillers(self._engine, self._sellers.items, self._constraints, self._lines)

    def _best(self) -> Table:
        engine, lines = self._engine, self._lines
        is_wanted = f"item IN ({rows_of(lines, columns='item')})"
        lists: Sql = engine.make(
            "lists", rows_of(self._lists, is_wanted, "by_value, item, related, score")
        )
        if self._more:
            lists = self._fillers.allowed(lists)
        offers = sql("queries/suggestions:offers", lines=lines, lists=lists)
        best = sql("queries/suggestions:best", offers=offers, lines=lines, n=self._n, bits=BITS)
        slots = {"best": engine.make("best", best), "offers": offers}
        return engine.make("suggestions", sql("queries/suggestions:explained", **slots, bits=BITS))

    def _fill(self) -> None:
        engine, n = self._engine, self._n
        slots: dict[str, Sql | int] = {"suggestions": self.table, "n": n}
        needy = engine.make(
            "needy", sql("queries/suggestions:needy", baskets=self._baskets, **slots)
        )
        if not needy.size:
            return
        if self._constraints:
            own = sql("queries/suggestions:lines", baskets=needy)
            lines = rows_of(Sql(f"({own}\n) JOIN {self._fillers.kinds} USING (item)"))
            longest = engine.value(rows_of(needy, columns="max(len(items))")) or 0
            fillers = self._fillers.first(lines, n + longest)
            offered = sql("queries/suggestions:allowed_sellers", lines=lines, fillers=fillers)
        else:
            offered = bestsellers(engine, self._sellers.items, needy, n)
        fill = sql(
            "queries/suggestions:fill", offered=offered, lines=self._lines, needy=needy, **slots
        )
        engine.insert(self.table, fill)


def bestsellers(engine: Engine, sellers: Sql, baskets: Sql, n: int) -> Statement:
    """Each basket's first sellers (item, place), of which at least `n` are not in it."""
    places = engine.make("places", placed(sellers))
    return sql(
        "queries/suggestions:bestsellers", baskets=baskets, sellers=places, n=n, most=places.size
    )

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
        self._lines = engine.make(
            "lines", sql("queries/related/suggestions:lines", baskets=baskets)
        )
        self._n = min(n, 2**31)
        self.table = self._best()
        """basket, item and its `place` from 1. `score` and `because` are NULL for a filler."""
        self._fill()

    def rows(self, first: list[str]) -> Statement:
        """The suggestions as users see them, after some `first` columns of the `basket`."""
        item, because = ["suggestion.item"], ["because"]
        if (question := self._sellers.question) and question.label:
            slots = {"key": Sql(KEY), "label": name(question.label), "info": self._sellers.info}
            for columns, alias in ((item, "label"), (because, "because_label")):
                label = sql("queries/related/suggestions:label", **slots, item=Sql(columns[0]))
                columns.append(f"({label}) AS {alias}")
        shown = join([*first, *item, "score", *because, "because IS NULL AS is_filler"])
        return sql(
            "queries/related/suggestions:rows",
            suggestions=self.table,
            baskets=self._baskets,
            columns=shown,
        )

    def notes(self) -> tuple[str, ...]:
        scopes = self._fillers.scopes[-len(self._more) :] if self._more else []
        return tuple(note for scope in scopes for note in notes.on_unknown(scope, scope.catalog))

    @cached_property
    def _fillers(self) -> Fillers:
        return Fillers(self._engine, self._sellers.items, self._constraints, self._lines)

    def _best(self) -> Table:
        engine, lines = self._engine, self._lines
        lists: Sql = engine.make(
            "lists", sql("queries/related/suggestions:lists", lists=self._lists, lines=lines)
        )
        if self._more:
            lists = self._fillers.allowed(lists)
        offers = sql("queries/related/suggestions:offers", lines=lines, lists=lists)
        best = engine.make(
            "best",
            sql(
                "queries/related/suggestions:best", offers=offers, lines=lines, n=self._n, bits=BITS
            ),
        )
        return engine.make(
            "suggestions",
            sql("queries/related/suggestions:explained", best=best, offers=offers, bits=BITS),
        )

    def _fill(self) -> None:
        engine, n, table = self._engine, self._n, self.table
        short = engine.make(
            "short",
            sql("queries/related/suggestions:short", baskets=self._baskets, suggestions=table, n=n),
        )
        if not short.size:
            return
        if self._constraints:
            kinds = sql(
                "queries/related/suggestions:line_kinds", baskets=short, kinds=self._fillers.kinds
            )
            longest = engine.value(rows_of(short, columns="max(len(items))")) or 0
            fillers = self._fillers.first(kinds, n + longest)
            offered = sql(
                "queries/related/suggestions:allowed_sellers", lines=kinds, fillers=fillers
            )
        else:
            offered = bestsellers(engine, self._sellers.items, short, n)
        tables = {"offered": offered, "lines": self._lines, "short": short, "suggestions": table}
        engine.insert(table, sql("queries/related/suggestions:fill", **tables, n=n))


def bestsellers(engine: Engine, sellers: Sql, baskets: Sql, n: int) -> Statement:
    """The first sellers (item, place) for each basket, of which at least `n` are not in it."""
    places = engine.make("places", placed(sellers))
    return sql(
        "queries/related/suggestions:bestsellers",
        baskets=baskets,
        sellers=places,
        n=n,
        most=places.size,
    )

"""Suggestions for one basket at a time from memory, for a server that cannot wait for a database.

This is the one place where Python loops over items. Each item is represented by its *ordinal*, its
position in SQL's sort order, so that ties are broken as they are in `recommend`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from heapq import merge, nsmallest
from itertools import groupby, islice
from threading import Lock
from typing import Any

import duckdb

from incdb.analysis import reading
from incdb.analysis.recommendation import published
from incdb.analysis.recommendation.model import NO_SEGMENT, Model, segment_values
from incdb.analysis.recommendation.recommend import ranked_rules
from incdb.arguments import positive_int
from incdb.engine import transit
from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, SqlFile, Statement, join, name, rows_of
from incdb.errors import UsageError
from incdb.paths import PathLike
from incdb.queries.related.fillers import Fillers, by_sales
from incdb.queries.related.suggestions import BITS
from incdb.sources.lines.item_info import KEY
from incdb.sources.types import parts
from incdb.wording import counted

_sql = SqlFile("analysis/recommender")

Suggest = Callable[[int, set[int], int], list[int]]
"""Given a segment, a basket and n, returns up to n items that are not in the basket."""

_SCORE_SCALE = 2.0**BITS
_CACHE_SIZE = 50_000


class Recommender:
    """Suggests items from memory, as `recommender()` and `Recommender.load` return it.

    It needs no database and holds no lock, and any number of threads may use it.

    Example:
        >>> sales.related().recommender()
        Recommender of 47 items, by related items
    """

    def __init__(self, model: Model):
        engine, sellers = model.engine, model.sellers
        rows: Sql = model.rows if sellers else ranked_rules(model)
        if sellers:
            used = _sql("partner_items", rows=rows, sellers=sellers.items)
        else:
            used = _sql("suggested_items", rules=rows)
        found = engine.make("found", used)
        items, segments = (_with_ordinals(engine, found, column) for column in ("item", "by_value"))
        self._items = [item for (item,) in _in_order(engine, items, "item")]
        self._ordinals = {str(item): n for n, item in enumerate(self._items)}
        self._ordinals |= {item: n for n, item in enumerate(self._items)}
        values = _in_order(engine, segments, join(parts("by_value", max(len(model.by), 1))))
        self._segments = {_texts(value): n for n, value in enumerate(values)}
        self._segments |= {value: n for n, value in enumerate(values)}
        self._by, self._noun = model.by, "related items" if sellers else "rules"
        tables = _Ordinals(engine, items, segments)
        self._suggest: Suggest = (
            _PartnerSuggester(tables, rows) if sellers else _RuleSuggester(tables, rows)
        )
        self._fillers: _Bestsellers | _ConstrainedBestsellers | None = None
        if sellers:
            fillers = _ConstrainedBestsellers if sellers.constraints else _Bestsellers
            self._fillers = fillers(tables, model)

    @staticmethod
    def load(path: PathLike, *, storage_options: Mapping[str, Any] | None = None) -> "Recommender":
        """Load the Parquet file that a view of related items or of rules has published.

        Args:
            path: A local file, or an address in object storage.
            storage_options: The credentials and endpoint of object storage, as in `connect`.

        Returns:
            A `Recommender`. Load the file again to pick up a later refresh.

        Example:
            >>> _ = sales.related().materialize("partners", publish="partners.parquet")
            >>> incdb.Recommender.load("partners.parquet").recommend(["tea"], n=1)
            ['chocolate']
        """
        with closing(duckdb.connect()) as connection, (engine := Engine(connection)).transaction():
            return Recommender(published.read(engine, path, storage_options))

    def recommend(self, items: object, n: int = 5, *, segment: object = NO_SEGMENT) -> list[Any]:
        """Suggest items for one basket.

        Args:
            items: The items in the basket.
            n: The most suggestions.
            segment: If the query has `by`, the value of the basket's segment.

        Returns:
            A list of items that are not in the basket, the best first.

        Example:
            >>> view.recommender().recommend(["nachos", "salsa"], n=1)
            ['cola']
        """
        if hasattr(items, "columns"):
            raise UsageError("A recommender takes one basket's items. For many, use recommend.")
        given, n = reading.listed(items), positive_int(n, "n") or 5
        value = segment_values(segment, self._by) or (0,)
        number = self._segments.get(value, self._segments.get(_texts(value)))
        if number is None:
            return []
        known = self._ordinals
        ordinals = [known[item] if item in known else known.get(str(item)) for item in given]
        basket = {ordinal for ordinal in ordinals if ordinal is not None}
        found = self._suggest(number, basket, n)
        if len(found) < n and self._fillers:
            taken = basket.union(found)
            sellers = self._fillers(number, given, n + len(basket))
            found += islice((item for item in sellers if item not in taken), n - len(found))
        return [self._items[ordinal] for ordinal in found]

    def __repr__(self) -> str:
        return f"Recommender of {counted(len(self._items), 'item')}, by {self._noun}"


@dataclass(frozen=True)
class _Ordinals:
    """Tables with the `ordinal` of each `item`, and of each segment's `by_value`."""

    engine: Engine
    items: Sql
    segments: Sql

    def encoded(self, rows: Sql) -> Statement:
        """Add the ordinals `segment` and `ordinal` to `rows` (by_value, item, …)."""
        tables = {"items": self.items, "segments": self.segments}
        return _sql("encoded", rows=rows, **tables)


class _PartnerSuggester:
    """Holds every item's partners and their scores in two arrays, with a slice for each item."""

    def __init__(self, tables: _Ordinals, rows: Sql):
        engine = tables.engine
        numbered = _sql("pairs", lists=tables.encoded(rows), items=tables.items)
        pairs = engine.make("pairs", numbered)
        in_order = f"SELECT partner, score FROM {pairs} ORDER BY segment, ordinal"
        self._partners, self._scores = engine.connection.sql(in_order).fetchnumpy().values()
        spans = engine.run(_sql("spans", pairs=pairs))
        self._spans = {(segment, item): slice(*span) for segment, item, *span in spans}

    def __call__(self, segment: int, basket: set[int], n: int) -> list[int]:
        totals = defaultdict[int, int](int)
        for span in filter(None, (self._spans.get((segment, item)) for item in basket)):
            scores = self._scores[span].tolist()
            for partner, score in zip(self._partners[span].tolist(), scores, strict=True):
                # Totals are negated, so that the best comes first and ties go to the lower ordinal.
                totals[partner] -= round(score * score * _SCORE_SCALE)
        new = [(total, item) for item, total in totals.items() if item not in basket]
        return [item for _, item in nsmallest(n, new)]


@dataclass(slots=True)
class _LhsNode:
    """A node of a prefix tree over the rules' sorted left sides."""

    children: dict[int, "_LhsNode"] = field(default_factory=dict)
    suggested: dict[int, int] = field(default_factory=dict)
    """For each item on a right side, the rank of its best rule. The best comes first."""


class _RuleSuggester:
    def __init__(self, tables: _Ordinals, rules: Sql):
        self._roots = defaultdict[int, _LhsNode](_LhsNode)
        lines = tables.encoded(_sql("rule_items", rules=rules))
        for segment, place, lhs, rhs in tables.engine.run(_sql("rules", lines=lines)):
            side = self._roots[segment]
            for item in lhs:
                side = side.children.get(item) or side.children.setdefault(item, _LhsNode())
            for item in rhs:
                side.suggested.setdefault(item, place)

    def __call__(self, segment: int, basket: set[int], n: int) -> list[int]:
        best, sides = dict[int, int](), [self._roots[segment]]
        while sides:
            side = sides.pop()
            sides += [side.children[item] for item in side.children.keys() & basket]
            for item in islice((item for item in side.suggested if item not in basket), n):
                best[item] = min(side.suggested[item], best.get(item, side.suggested[item]))
        return nsmallest(n, best, key=lambda item: (best[item], item))


class _Bestsellers:
    def __init__(self, tables: _Ordinals, model: Model):
        assert model.sellers
        sellers = tables.encoded(by_sales(model.sellers.items))
        lists = _sql("bestsellers", sellers=sellers)
        self._lists: dict[int, list[int]] = dict(tables.engine.run(lists))

    def __call__(self, segment: int, basket: Sequence[object], most: int) -> Iterable[int]:
        return self._lists.get(segment, ())


class _ConstrainedBestsellers:
    """The bestsellers that the query's `where` allows as suggestions, to fill up a short list.

    Only SQL can evaluate `where`, so this class has its own in-memory database. It caches the
    answers for each *kind*, a group of items that the constraint cannot tell apart.
    """

    def __init__(self, tables: _Ordinals, model: Model):
        assert model.sellers
        ((question, info),) = model.sellers.constraints
        self._engine = engine = Engine(duckdb.connect(config={"threads": 1}))
        engine.adopt_settings({"TimeZone": tables.engine.user_settings["TimeZone"]})

        def copied(rows: Sql) -> Table:
            types = tables.engine.columns(rows)
            sent = tables.engine.connection.sql(transit.sent(rows, types)).to_arrow_table()
            with engine.registered(sent) as view:
                return engine.make("copy", transit.received(view, types))

        sellers = tables.encoded(model.sellers.items)
        self._sellers = copied(_sql("sellers", sellers=sellers))
        self._constraints = [(question, info and copied(info))]
        self._item_type, self._lock = model.item_type, Lock()
        described = self._constraints[0][1]
        listed = rows_of(described, columns=f"{KEY} AS item") if described else self._sellers
        self._known = Fillers(engine, self._sellers, self._constraints, listed)
        engine.keep_all()
        self._kinds = dict(engine.run(rows_of(self._known.kinds, columns="item, kind")))
        self._of_kind = lru_cache(_CACHE_SIZE)(self._find_for_kind)
        self._of_unknown_item = lru_cache(_CACHE_SIZE)(self._find_for_unknown_item)

    def __call__(self, segment: int, basket: Sequence[object], most: int) -> Iterable[int]:
        most = max(32, 1 << most.bit_length())  # rounded up, so that more calls hit the cache
        kinds = {self._kinds[item] for item in basket if item in self._kinds}
        unknown = [item for item in basket if item not in self._kinds]
        lists = [self._of_kind(segment, kind, most) for kind in kinds]
        lists += [self._of_unknown_item(segment, item, most) for item in unknown]
        return (item for (_, item), _ in groupby(merge(*lists)))

    def _find_for_kind(self, segment: int, kind: int, most: int) -> list[tuple[int, int]]:
        with self._lock, self._engine.transaction():
            return self._first(self._known, _sql("kind", segment=segment, kind=kind), most)

    def _find_for_unknown_item(
        self, segment: int, item: object, most: int
    ) -> list[tuple[int, int]]:
        with self._lock, self._engine.transaction():
            given = reading.given_items(self._engine, [item], self._item_type)
            fillers = Fillers(self._engine, self._sellers, self._constraints, given)
            kinds = _sql("kinds", segment=segment, kinds=fillers.kinds, items=given)
            return self._first(fillers, kinds, most)

    def _first(self, fillers: Fillers, kinds: Sql, most: int) -> list[tuple[int, int]]:
        """The sales rank and the ordinal of each allowed bestseller, the best first."""
        found = fillers.first(kinds, most)
        ranked = _sql("fillers", found=found, sellers=self._sellers)
        return self._engine.run(ranked)


def _with_ordinals(engine: Engine, rows: Sql, column: str) -> Table:
    distinct = _sql("ordinals", rows=rows, column=name(column))
    return engine.make("ordinals", distinct)


def _in_order(engine: Engine, with_ordinals: Sql, columns: str) -> list[tuple[Any, ...]]:
    return engine.run(f"SELECT {columns} FROM {with_ordinals} ORDER BY ordinal ASC")


def _texts(values: Iterable[object]) -> tuple[object, ...]:
    return tuple(None if value is None else _text(value) for value in values)


def _text(value: object) -> str:
    """Spell values alike that SQL takes as equal: `true` and True, or a date and its midnight."""
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(" 00:00:00")

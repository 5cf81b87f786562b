"""Suggestions for one basket at a time from memory, for a server that cannot wait for a database.

This is the one place where Python loops over items. They go by their *ordinals*, their places in
the order that SQL gives them, so that ties fall as they do in `recommend`.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from heapq import merge, nsmallest
from itertools import chain, groupby, islice
from threading import Lock
from typing import Any

import duckdb

from incdb.analysis import published, reading
from incdb.analysis.model import NO_SEGMENT, Model, segment_values
from incdb.analysis.recommend import ranked_rules
from incdb.arguments import positive_int
from incdb.engine import transit
from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql, Statement, join, rows_of, sql, union
from incdb.errors import UsageError
from incdb.paths import PathLike
from incdb.queries.related.fillers import Fillers, placed
from incdb.queries.related.suggestions import BITS
from incdb.sources.lines.item_info import KEY
from incdb.sources.types import parts
from incdb.wording import counted

Suggest = Callable[[int, set[int], int], list[int]]
"""Gives up to so many new items for a basket in a segment."""

_UNIT = 2.0**BITS
_CACHED = 50_000


class Recommender:
    """Made by `recommender()` or `load`. It needs no database, and any thread may use it."""

    def __init__(self, model: Model):
        engine, sellers = model.engine, model.sellers
        rows: Sql = model.rows if sellers else ranked_rules(model)
        if sellers:
            named = [rows_of(rows, columns=f"by_value, {c} AS item") for c in ("item", "related")]
            found = union([*named, rows_of(sellers.items, columns="by_value, item")])
        else:
            found = rows_of(rows, columns="by_value, unnest(lhs || rhs) AS item")
        found = rows_of(engine.make("found", rows_of(found, columns="DISTINCT by_value, item")))
        items, segments = (_numbered(engine, found, column) for column in ("item", "by_value"))
        self._items = [item for (item,) in _in_order(engine, items, "item")]
        self._ordinals = {str(item): n for n, item in enumerate(self._items)}
        self._ordinals |= {item: n for n, item in enumerate(self._items)}
        values = _in_order(engine, segments, join(parts("by_value", max(len(model.by), 1))))
        self._segments = {_texts(value): n for n, value in enumerate(values)}
        self._segments |= {value: n for n, value in enumerate(values)}
        self._by, self._noun = model.by, "related items" if sellers else "rules"
        tables = _Tables(engine, items, segments)
        self._suggest: Suggest = (
            _PartnerSuggester(tables, rows) if sellers else _RuleSuggester(tables, rows)
        )
        self._fillers: _Bestsellers | _AllowedSellers | None = None
        if sellers:
            is_free = not sellers.constraints
            self._fillers = (_Bestsellers if is_free else _AllowedSellers)(tables, model)

    @staticmethod
    def load(path: PathLike, *, storage_options: Mapping[str, Any] | None = None) -> "Recommender":
        """From the Parquet file that a view of related items or of rules has published."""
        with closing(duckdb.connect()) as connection, (engine := Engine(connection)).transaction():
            return Recommender(published.read(engine, path, storage_options))

    def recommend(self, items: object, n: int = 5, *, segment: object = NO_SEGMENT) -> list[Any]:
        """Up to `n` new items for one basket, the best first. With `by`, give its `segment`."""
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
class _Tables:
    """The `ordinal` of each `item`, and of each `by_value`."""

    engine: Engine
    items: Sql
    segments: Sql

    def encoded(self, rows: Sql) -> Statement:
        """Give `rows` (by_value, item, …) their `segment` and their item's `ordinal`."""
        tables = {"items": self.items, "segments": self.segments}
        return sql("analysis/recommender:encoded", rows=rows, **tables)


class _PartnerSuggester:
    """All lists end to end, in two arrays."""

    def __init__(self, tables: _Tables, rows: Sql):
        engine = tables.engine
        lists = tables.encoded(rows_of(rows, columns="by_value, item, related, score"))
        pairs = engine.make(
            "pairs", sql("analysis/recommender:pairs", lists=lists, items=tables.items)
        )
        in_order = f"SELECT partner, score FROM {pairs} ORDER BY segment, ordinal"
        self._partners, self._scores = engine.connection.sql(in_order).fetchnumpy().values()
        spans = engine.run(sql("analysis/recommender:spans", pairs=pairs))
        self._spans = {(segment, item): slice(*span) for segment, item, *span in spans}

    def __call__(self, segment: int, basket: set[int], n: int) -> list[int]:
        totals = defaultdict[int, int](int)
        for span in filter(None, (self._spans.get((segment, item)) for item in basket)):
            scores = self._scores[span].tolist()
            for partner, score in zip(self._partners[span].tolist(), scores, strict=True):
                totals[partner] -= round(score * score * _UNIT)
        new = [(total, item) for item, total in totals.items() if item not in basket]
        return [item for _, item in nsmallest(n, new)]


@dataclass(slots=True)
class _Side:
    """A node in the tree of left sides, each of which has its items in order."""

    longer: dict[int, "_Side"] = field(default_factory=dict)
    offers: dict[int, int] = field(default_factory=dict)
    """The place of the best rule that suggests each item, the best first."""


class _RuleSuggester:
    def __init__(self, tables: _Tables, rules: Sql):
        self._roots = defaultdict[int, _Side](_Side)
        lines = tables.encoded(sql("analysis/recommender:rule_items", rules=rules))
        for segment, place, lhs, rhs in tables.engine.run(
            sql("analysis/recommender:rules", lines=lines)
        ):
            side = self._roots[segment]
            for item in lhs:
                side = side.longer.get(item) or side.longer.setdefault(item, _Side())
            for item in rhs:
                side.offers.setdefault(item, place)

    def __call__(self, segment: int, basket: set[int], n: int) -> list[int]:
        best, sides = dict[int, int](), [self._roots[segment]]
        while sides:
            side = sides.pop()
            sides += [side.longer[item] for item in side.longer.keys() & basket]
            for item in islice((item for item in side.offers if item not in basket), n):
                best[item] = min(side.offers[item], best.get(item, side.offers[item]))
        return nsmallest(n, best, key=lambda item: (best[item], item))


class _Bestsellers:
    def __init__(self, tables: _Tables, model: Model):
        assert model.sellers
        sellers = tables.encoded(placed(model.sellers.items))
        lists = (
            f"{rows_of(sellers, columns='segment, list(ordinal ORDER BY place)')} GROUP BY segment"
        )
        self._lists: dict[int, list[int]] = dict(tables.engine.run(lists))

    def __call__(self, segment: int, basket: Sequence[object], most: int) -> Iterable[int]:
        return self._lists.get(segment, ())


class _AllowedSellers:
    """Only SQL can judge a `where`, so this has a database of its own, and caches its answers."""

    def __init__(self, tables: _Tables, model: Model):
        assert model.sellers
        ((question, info),) = model.sellers.constraints
        self._engine = engine = Engine(duckdb.connect(config={"threads": 1}))
        engine.adopt_settings({"TimeZone": tables.engine.user_settings["TimeZone"]})

        def copied(rows: Sql) -> Table:
            types = tables.engine.columns(rows)
            sent = tables.engine.connection.sql(transit.sent(rows, types)).to_arrow_table()
            with engine.registered(sent) as view:
                return engine.make("copy", transit.received(view, types))

        columns = "segment AS by_value, item, n, ordinal"
        self._sellers = copied(rows_of(tables.encoded(model.sellers.items), columns=columns))
        self._constraints = [(question, info and copied(info))]
        self._item_type, self._lock = model.item_type, Lock()
        described = self._constraints[0][1]
        listed = rows_of(described, columns=f"{KEY} AS item") if described else self._sellers
        self._known = Fillers(engine, self._sellers, self._constraints, listed)
        engine.keep_all()
        self._kinds = dict(engine.run(rows_of(self._known.kinds, columns="item, kind")))
        self._of_kind = lru_cache(_CACHED)(self._find_for_kind)
        self._of_stranger = lru_cache(_CACHED)(self._find_for_stranger)

    def __call__(self, segment: int, basket: Sequence[object], most: int) -> Iterable[int]:
        most = max(32, 1 << most.bit_length())
        kinds = {self._kinds[item] for item in basket if item in self._kinds}
        lists = chain(
            (self._of_kind(segment, kind, most) for kind in kinds),
            (self._of_stranger(segment, item, most) for item in basket if item not in self._kinds),
        )
        return (item for (_, item), _ in groupby(merge(*lists)))

    def _find_for_kind(self, segment: int, kind: int, most: int) -> list[tuple[int, int]]:
        with self._lock, self._engine.transaction():
            return self._first(self._known, Statement(f"SELECT {kind} AS kind"), segment, most)

    def _find_for_stranger(self, segment: int, item: object, most: int) -> list[tuple[int, int]]:
        with self._lock, self._engine.transaction():
            given = reading.given_items(self._engine, [item], self._item_type)
            fillers = Fillers(self._engine, self._sellers, self._constraints, given)
            kinds = rows_of(Sql(f"{fillers.kinds} SEMI JOIN {given} USING (item)"))
            return self._first(fillers, kinds, segment, most)

    def _first(
        self, fillers: Fillers, kinds: Sql, segment: int, most: int
    ) -> list[tuple[int, int]]:
        """The place and the ordinal of each."""
        found = fillers.first(rows_of(kinds, columns=f"{segment} AS by_value, kind"), most)
        sellers = Sql(f"{found} JOIN {self._sellers} USING (by_value, item)")
        return sorted(self._engine.run(rows_of(sellers, columns="place, ordinal")))


def _numbered(engine: Engine, rows: Sql, column: str) -> Table:
    ordinal = f"row_number() OVER (ORDER BY {column} ASC)::INTEGER - 1 AS ordinal"
    return engine.make(
        "ordinals", rows_of(rows_of(rows, columns=f"DISTINCT {column}"), columns=f"*, {ordinal}")
    )


def _in_order(engine: Engine, numbered: Sql, columns: str) -> list[tuple[Any, ...]]:
    return engine.run(f"SELECT {columns} FROM {numbered} ORDER BY ordinal ASC")


def _texts(values: Iterable[object]) -> tuple[object, ...]:
    return tuple(None if value is None else _text(value) for value in values)


def _text(value: object) -> str:
    """One spelling for what SQL takes as equal: `true` for True, and a date for its midnight."""
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(" 00:00:00")

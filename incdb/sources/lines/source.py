"""How a location's rows are read as the lines of baskets."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b

import duckdb

from incdb.engine.attaching import Lookup
from incdb.engine.engine import Engine
from incdb.engine.failures import first_lines, translated
from incdb.engine.sql import NULL, TRUE, Sql, Statement, join, name, rows_of, sql
from incdb.errors import SourceError, UsageError
from incdb.sources.detect import checks
from incdb.sources.detect.ambiguity import Doubts
from incdb.sources.lines import amounts, fill_down, layout, row_filter, shape, times
from incdb.sources.lines.item_info import ItemInfo
from incdb.sources.lines.level import Levels
from incdb.sources.lines.line_conditions import BoundConditions, LineConditions
from incdb.sources.needs import Needs, Slots
from incdb.sources.rows import FILE, Rows
from incdb.sources.types import Types, each, element_of, is_nested, one_or_more, plain, wider
from incdb.sources.warehouse import Warehouse


@dataclass(frozen=True)
class Source(shape.Shape):
    is_stable: bool = True
    """Whether an unchanged file is sure to give the same lines: see `row_filter.is_stable`."""
    by: str | tuple[str, ...] | None = None
    """The column, or the columns, whose values are mined apart."""
    level: ItemInfo | None = None
    """The item info whose level is mined in place of the items."""
    settings: dict[str, str] = field(default_factory=dict, hash=False)
    """DuckDB's settings, such as the time zone, that a view was made with. Empty for a query."""
    lookup: Lookup = field(default_factory=Lookup)
    """Likewise, the files that were attached and the search path."""
    time_of_day: str | None = None
    time_type: str | None = None
    """The type that `time` spells, if it is a column of text in a table or a frame."""
    only_sheet: str | None = None
    """The one sheet of a workbook that held data when the source was described."""
    keeps_start: bool = False
    """Whether a basket's first time matters: to `next_rules`, and to `adjust` by a period."""

    @contextmanager
    def open(
        self,
        warehouse: Warehouse,
        engine: Engine,
        memo: str = "",
        *,
        settles: bool = False,
        conditions: LineConditions | None = None,
    ) -> Iterator["Lines"]:
        """`memo` is the `Rows.memo` of an earlier reading, if there is one.

        If this reading `settles` the doubts about the rows, the lines' source has the outcome.
        """
        doubts, joins = Doubts(is_settling=settles), not self.is_stable
        needs = self._needs(doubts)
        if conditions:
            needs = replace(needs, conditions=conditions.text)
            joins = joins or conditions.needs_warehouse
        with warehouse.open(self.location, engine, needs, joins=joins, memo=memo) as rows:
            doubts.notes = rows.notes
            if rows.is_spread and self.customer:
                raise UsageError(
                    "customer, min_customers and next_rules do not work on Spark, where a "
                    "customer's baskets lie in many shards. Leave out customer, or Spark."
                )
            if settles:
                checks.check_source(self, rows, doubts)
            lines = Lines(replace(self, **doubts.settled) if settles else self, rows, doubts)
            if self.level:
                levels = Levels.read(self.level, warehouse, rows.reader, lines.item_type())
                # A store compares all its lines again, append-only or not, when the columns change.
                rows.columns[f"incdb_level_{levels.digest}"] = levels.kind
                lines = replace(lines, levels=levels)
            if conditions:
                bound = conditions.bind(rows, warehouse, lines.item_type())
                lines = replace(lines, conditions=bound)
            yield lines

    @property
    def item_columns(self) -> tuple[str, ...]:
        return (self.item,) if self.layout == "long" else self.columns

    @property
    def other_columns(self) -> tuple[str, ...]:
        times, details = [self.time, self.time_of_day], [c for c, _ in self.details.values()]
        return (*self.tid, *filter(None, times), *each(self.by), *details)

    def only_items(self) -> "Source":
        """The same without customer and value, unless their columns would then be items."""
        return replace(self, customer=None, value=None) if self.item_columns else self

    @property
    def shard_key(self) -> Sql:
        """What decides a line's shard. A row without a tid keeps its shard in another file."""
        return Sql("tid" if self.tid else "tid.content")

    def _needs(self, doubts: Doubts) -> Needs:
        line = (*self.tid[:1], self.item, *self.tid[1:], *filter(None, [self.time]))
        are_known = bool(self.columns) or self.has_only_items
        slots = Slots(self.other_columns, are_known, self.separator, self.dialect == "spmf")
        return Needs(
            (*self.tid, *self.item_columns, *each(self.by), *each(self.customer), *self.strata),
            self.time,
            self.row_filter,
            line if self.tid and self.layout == "long" else (),
            are_baskets=True,
            in_columns=self.layout != "long",
            time_of_day=self.time_of_day,
            also=self.fill_down or (),
            header=self.header,
            are_literal=self.dialect == "literal",
            only_sheet=self.only_sheet,
            value=self.value,
            slots=slots if self.layout == "basket" else None,
            doubts=doubts,
        )


@dataclass(frozen=True)
class Lines:
    """An open source."""

    source: Source
    rows: Rows
    doubts: Doubts
    levels: Levels | None = None
    conditions: BoundConditions | None = None
    _noted: set[tuple[str, ...] | None] = field(default_factory=set)

    @property
    def files(self) -> dict[str, str] | None:
        """The files' stamps, if they tell the whole story of what changed."""
        stamps = self.rows.files if self.source.is_stable else None
        if stamps and self.source.fill_down:  # a basket's first line may be in another file
            digest = blake2b(ascii(sorted(stamps.items())).encode(), digest_size=8).hexdigest()
            stamps = {path: f"{stamp}:{digest}" for path, stamp in stamps.items()}
        if stamps and self.levels:
            return {path: f"{stamp}:{self.levels.digest}" for path, stamp in stamps.items()}
        return stamps

    @property
    def position(self) -> Sql | None:
        """A column that usually grows as rows are appended, if each row can be read alone."""
        source = self.source
        return self.rows.position if source.tid and not (source.fill_down or self.levels) else None

    @property
    def columns_read(self) -> list[tuple[str, str]]:
        """The names and types that decide the lines. Other columns may come and go."""
        needs, columns = self.source._needs(self.doubts), self.rows.columns.items()
        read = [(c, kind) for c, kind in columns if needs.is_read(c) or c.startswith("incdb_")]
        return read if needs.in_columns else sorted(read)

    def types(self, stored: Types | None = None) -> Types:
        """The columns' types now, widened to hold what was `stored` before."""
        source = self.source
        now = Types(
            tuple(plain(self._type(column, "tid")) for column in source.tid),
            self.levels.kind if self.levels else self.item_type(),
            self._time[1],
            one_or_more(tuple(self._single_type(column, "by") for column in each(source.by))),
            tuple((key, self._detail_type(*named)) for key, named in source.details.items()),
        )
        if stored is None:
            return now
        if self.rows.infers_types:  # a type that was only inferred from the values may change
            stored = replace(stored, time=now.time, details=now.details)
        return Types(
            tuple(map(wider, stored.tid, now.tid, source.tid)),
            wider(stored.item, now.item, self.levels.column if self.levels else source.item),
            wider(stored.time, now.time, source.time or ""),
            one_or_more(
                tuple(map(wider, each(stored.segment), each(now.segment), each(source.by)))
            ),
            tuple(
                (key, wider(dict(stored.details)[key], kind, source.details[key][0]))
                for key, kind in now.details
            ),
        )

    def check(self, types: Types) -> None:
        """Fail now if the lines cannot be selected."""
        rows = self.rows
        no_files = None if rows.files is None else list[str]()
        if self.source.row_filter:
            relation = self._relation(no_files)
            rows.reader.columns(relation)
            with translated(SourceError, f"Cannot read {rows.location.label} with this row_filter"):
                rows.reader.columns(rows_of(relation, self._row_filter()))
        rows.reader.columns(self._item_lines(types, no_files, lasting=not rows.is_spread))

    def check_new_files(self, known: dict[str, str]) -> None:
        """Check the shape of each file that is not among the `known` ones, as `files` gave them."""
        stamps = self.rows.files or {}
        new = [path for path in stamps if not known.get(path, "").startswith(stamps[path])]
        checks.check_new_files(self.source, self.rows, self.doubts, new)

    def bring(self, lines: Statement, beside: Sql | None = None) -> Sql:
        """Make selected lines cheap to scan, each basket's in one shard: that of `beside`'s."""
        return self.rows.engine.shards.deal(self.rows.bring(lines), self.source.shard_key, beside)

    def bring_all(self, types: Types) -> Sql:
        """Every line, for one query. Tasks cannot number rows together, so they name them."""
        return self.bring(
            self.select(types, lasting=self.rows.is_spread or self.source.keeps_start)
        )

    def select(
        self,
        types: Types,
        paths: list[str] | None = None,
        *,
        where: Sql = TRUE,
        lasting: bool = True,
    ) -> Statement:
        """The lines as (tid, ts, item, file) and, with `by`, by_value; then any `details`.

        They are those of all files or of some `paths`, and of the rows `where` a `position` is so.

        Rows that are baskets need a `lasting` id only if they are to be recognised again.
        """
        if not (self.doubts.are_raised or self.rows.is_spread) and self.rows.is_sampled_cheaply:
            checks.check_source(self.source, self.rows, self.doubts)
        lines = self._item_lines(types, paths, where, lasting=lasting)
        if self.conditions:
            lines = self.conditions.evaluate(self.rows.reader, lines)
        if not self.levels:
            return lines
        if (selection := None if paths is None else tuple(paths)) not in self._noted:
            self._noted.add(selection)
            self.rows.notes += self.levels.notes(lines)
        return self.levels.lift(lines, _as_type("level", types.item))

    def item_type(self) -> str:
        """The type of the items as the source has them, whatever the level."""
        column, (_, kind) = self.source.item, self._items
        element = element_of(kind)
        if is_nested(element or kind):
            advice = f" Name a field, as in item='{column}.sku'." * ("STRUCT" in kind)
            raise SourceError(f"Column {column!r} is {kind}; items must be single values.{advice}")
        if element is None and not self.source.tid:
            raise UsageError(
                f"Give tid, the column that identifies a basket: {column!r} is {kind}, not a list."
                + " If each cell is a basket, give separator=','." * (kind == "VARCHAR")
            )
        return plain(element or kind)

    def _item_lines(
        self, types: Types, paths: list[str] | None, where: Sql = TRUE, *, lasting: bool
    ) -> Statement:
        source, more = self.source, ""
        item, is_list = self._item(self.item_type() if self.levels else types.item)
        if source.by:
            more = f", {self._packed(each(source.by), 'by', each(types.segment))} AS by_value"
        more += "".join(
            f", {self._detail(key, kind, is_list)} AS {key}" for key, kind in types.details
        )
        if self.conditions:
            more += "".join(f", {column}" for column in self.conditions.carried)
        lines = sql(
            "sources/lines:select",
            tid=self._tid(types),
            time=_as_type(self._time[0], types.time),
            item=item,
            file=Sql(f"md5_number_lower({FILE})" if self.files else "0::UBIGINT"),
            more=Sql(more),
            rows=self._relation(paths) if where == TRUE else rows_of(self._relation(paths), where),
            row_filter=self._row_filter(),
        )
        if not source.tid:
            lines = self._identified(lines, lasting=lasting)
        if is_list:
            beside = f", {amounts.unnested(source.value)}" if source.value else ""
            lines = sql("sources/lines:unnest", rows=lines, beside=Sql(beside))
        if source.value:
            return amounts.checked(lines, source.value, dict(types.details)["amount"])
        return lines

    def _detail(self, key: str, kind: str, is_list: bool) -> Sql:
        column, argument = self.source.details[key]
        if key != "amount":
            return self._cast(column, argument, kind)
        return Sql(f"{layout.field(self.rows, column, argument)[0]}::{kind}{'[]' * is_list}")

    def _detail_type(self, column: str, argument: str) -> str:
        if argument != "value":
            return self._single_type(column, argument)
        return amounts.type_of(self.rows, column, of_list=element_of(self._items[1]) is not None)

    def _identified(self, rows: Statement, *, lasting: bool) -> Statement:
        if not lasting:
            return rows_of(rows, columns="* REPLACE (row_number() OVER () AS tid)")
        more = [*["by_value"] * bool(self.source.by), *self.source.details]
        digested = sql("sources/lines:digest", rows=rows, more=join((f", {c}" for c in more), ""))
        twins_together = self.rows.engine.shards.deal(digested, Sql("content"))
        return sql("sources/lines:identify", rows=twins_together)

    def _relation(self, paths: list[str] | None) -> Sql:
        source, rows = self.source, self.rows
        items = [layout.root(rows, column) for column in source.item_columns]
        named = (*source.other_columns, *(source.fill_down or ()))
        roots = [*items, *(layout.root(rows, column, "a column") for column in named)]
        rows.require_in_each_file([*roots, *source.item_columns, *named])
        relation = rows.relation if paths is None else rows.of_files(paths)
        return fill_down.filled(rows, relation, source.tid, source.fill_down or ())

    def _row_filter(self) -> Sql:
        """A filter that fails may do so because a column of a CSV file is not all numbers."""
        rows, condition = self.rows, row_filter.condition(self.source.row_filter)
        if rows.doubts:
            try:
                rows.reader.count(rows.relation, condition)
            except (duckdb.BinderException, duckdb.ConversionException) as error:
                told = " ".join([*rows.doubts, f"So row_filter fails: {first_lines(error)}"])
                raise SourceError(told) from error
        return condition

    @cached_property
    def _items(self) -> tuple[Sql, str]:
        """SQL for a row's item or list of items, and its type."""
        return self.source.items(self.rows)

    @cached_property
    def _time(self) -> tuple[Sql, str]:
        source = self.source
        if source.time is None:
            return NULL, "TIMESTAMP"
        return times.of(self.rows, source.time, source.time_of_day, source.time_type)

    def _item(self, kind: str) -> tuple[Sql, bool]:
        """A row's item or items, and whether they are a list."""
        value, own = self._items
        is_list = element_of(own) is not None
        return _as_type(value, f"{kind}[]" if is_list else kind), is_list

    def _tid(self, types: Types) -> Sql:
        columns = self.source.tid
        if len(columns) < 2:
            return self._packed(columns, "tid", types.tid) if columns else TRUE
        known = join((f"{name(self.rows.column(c, 'tid'))} IS NOT NULL" for c in columns), " AND ")
        return Sql(f"CASE WHEN {known} THEN {self._packed(columns, 'tid', types.tid)} END")

    def _packed(self, columns: tuple[str, ...], argument: str, kinds: tuple[str, ...]) -> Sql:
        """One column's value, or a struct of several."""
        parts = [self._cast(c, argument, kind) for c, kind in zip(columns, kinds, strict=True)]
        fields = join(f"part{number} := {part}" for number, part in enumerate(parts))
        return parts[0] if len(parts) == 1 else Sql(f"struct_pack({fields})")

    def _cast(self, column: str, argument: str, kind: str) -> Sql:
        return _as_type(name(self.rows.column(column, argument)), kind)

    def _type(self, column: str, argument: str) -> str:
        return self.rows.columns[self.rows.column(column, argument)]

    def _single_type(self, column: str, argument: str) -> str:
        kind = self._type(column, argument)
        if is_nested(kind):
            raise SourceError(f"Column {column!r} is {kind}; {argument} takes single values.")
        return plain(kind)


def _as_type(value: str, kind: str) -> Sql:
    """Text is compared byte by byte, whatever collation its column has."""
    if kind == "VARCHAR[]":  # DuckDB drops a lambda that only collates
        return Sql(f"list_transform({value}::{kind}, lambda x: (x || '') COLLATE \"binary\")")
    collation = ' COLLATE "binary"' if kind == "VARCHAR" else ""
    return Sql(f"{value}::{kind}{collation}")

"""How a location's rows are read as the lines of baskets."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from numbers import Integral

import duckdb

from incdb.engine.attaching import Lookup
from incdb.engine.engine import Engine
from incdb.engine.failures import first_lines, translated
from incdb.engine.sql import NULL, TRUE, Sql, Statement, join, name, rows_of, sql
from incdb.errors import SourceError, UsageError, caused_by
from incdb.messages import Mention, Message, pass_to_baskets
from incdb.sources import missing, row_filter
from incdb.sources.detect.ambiguity import Ambiguities, Kind
from incdb.sources.lines import amounts, checks, customers, fill_down, shape, times
from incdb.sources.lines.item_info import ItemInfo
from incdb.sources.lines.level import Levels, LevelsMemo
from incdb.sources.lines.line_conditions import BoundConditions, LineConditions
from incdb.sources.lines.window import interval
from incdb.sources.needs import BasketLines, Needs
from incdb.sources.rows import FILE, Rows
from incdb.sources.types import Types, each, element_of, is_nested, one_or_more, plain, wider
from incdb.sources.warehouse import Warehouse


@dataclass(frozen=True)
class Source(shape.Shape):
    """All that is needed to read a source's lines again. A view stores it."""

    is_stable: bool = True
    """Whether an unchanged file is sure to give the same lines: see `row_filter.is_stable`."""
    by: str | tuple[str, ...] | None = None
    """The column, or the columns, whose values divide the baskets into segments."""
    level: ItemInfo | None = None
    """The item info whose level is mined in place of the items."""
    settings: dict[str, str] = field(default_factory=dict, hash=False)
    """DuckDB's settings, such as the time zone, that a view was made with. Empty for a query."""
    lookup: Lookup = field(default_factory=Lookup)
    """The attached files and the search path that a view was made with."""
    time_of_day: str | None = None
    time_type: str | None = None
    """The type that `time` stands for, if the column is text or numbers."""
    only_sheet: str | None = None
    """The one sheet of a workbook that held data when the source was described."""
    keeps_start: bool = False
    """Whether a basket's first time is needed: to order baskets, or for `adjust` by a period."""

    @contextmanager
    def open(
        self,
        warehouse: Warehouse,
        engine: Engine,
        memo: str = "",
        *,
        describes: bool = False,
        conditions: LineConditions | None = None,
        stored_levels: tuple[LevelsMemo, Sql] | None = None,
    ) -> Iterator["Lines"]:
        """Open the source for reading. `memo` is the `Rows.memo` of an earlier reading, if any.

        If the reading `describes`, it decides how ambiguous rows are read, and `Lines.source` has
        those decisions. Each of the `conditions` adds a boolean column to the lines.
        `stored_levels` are a store's arguments for `Levels.read_if_changed`.
        """
        ambiguities, joins = Ambiguities(is_describing=describes), not self.is_stable
        needs = self._needs(ambiguities)
        if conditions:
            needs = replace(needs, conditions=conditions.text)
            joins = joins or conditions.needs_warehouse
        with warehouse.open(self.location, engine, needs, joins=joins, memo=memo) as rows:
            ambiguities.notes = rows.notes
            if rows.is_spread and self.customer:
                raise UsageError(
                    Message(
                        "{customer} and the queries that need it do not work on Spark, where a "
                        "customer's baskets lie in many shards. Leave out {customer}, or Spark."
                    ),
                    argument="customer",
                )
            if describes:
                checks.check_source(self, rows, ambiguities)
            lines = Lines(
                replace(self, **ambiguities.adopted) if describes else self, rows, ambiguities
            )
            if self.level:
                arguments = self.level, warehouse, rows.reader, lines.item_type()
                if stored_levels and rows.reader.connection is engine.connection:
                    levels = Levels.read_if_changed(*arguments, *stored_levels)
                else:
                    levels = Levels.read(*arguments)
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

    @property
    def has_dates(self) -> bool:
        """Whether there is a time that is more than an order."""
        return self.time is not None and self.time_type != times.WHOLE_NUMBER

    def require_dates(self, feature: str) -> None:
        """Fail unless the lines have dates. `feature` names what needs them, as in "A window"."""
        if self.time is None:
            raise UsageError(feature + " needs a time column: " + pass_to_baskets("time") + ".")
        if not self.has_dates:
            raise UsageError(feature + " needs dates, but " + self._lack_of_dates)

    def time_span(self, engine: Engine, length: object, argument: str) -> str | int:
        """Check a length of time: a number if the times are whole numbers, and otherwise text."""
        if self.has_dates:
            return interval(engine, length, argument)
        is_number = isinstance(length, Integral | str) and str(length).isdecimal()
        if not (is_number and 0 < int(str(length)) < 2**62):
            raise UsageError(
                Message(
                    "{} must be a whole number above 0, not {!r}, since ", Mention(argument), length
                )
                + self._lack_of_dates,
                argument=argument,
            )
        return int(str(length))

    @property
    def _lack_of_dates(self) -> str:
        return (
            f"column {self.time!r} holds whole numbers, which only give an order. "
            + Message("If they are Unix time, give {date_format}", date_format="epoch")
            + Message(" for seconds or {date_format} for milliseconds.", date_format="epoch_ms")
        )

    def only_items(self) -> "Source":
        """The same without customer and value, unless their columns would then be items."""
        if not self.item_columns:
            return self
        return replace(self, customer=None, anonymous=None, value=None)

    @property
    def shard_key(self) -> Sql:
        """The column to shard by. Without a tid it is a row's content, which no move can change."""
        return Sql("tid" if self.tid else "tid.content")

    def _needs(self, ambiguities: Ambiguities) -> Needs:
        line = (*self.tid[:1], self.item, *self.tid[1:], *filter(None, [self.time]))
        are_known = bool(self.columns) or self.has_only_items
        basket_lines = BasketLines(
            self.other_columns, are_known, self.separator, self.dialect == "spmf"
        )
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
            basket_lines=basket_lines if self.layout == "basket" else None,
            ambiguities=ambiguities,
        )


@dataclass(frozen=True)
class Lines:
    """An open source, which gives its rows as lines: one for each item of a basket."""

    source: Source
    rows: Rows
    ambiguities: Ambiguities
    levels: Levels | None = None
    conditions: BoundConditions | None = None
    _noted: set[tuple[str, ...] | None] = field(default_factory=set)
    """The selections of files whose items without a level have been noted."""

    @property
    def files(self) -> dict[str, str] | None:
        """The files' stamps, or None if a file with the same stamp may give other lines."""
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
        needs, columns = self.source._needs(self.ambiguities), self.rows.columns.items()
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
            wider(stored.item, now.item, self.levels.name if self.levels else source.item),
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
            context = Message("Cannot read {} with this {row_filter}", rows.location.label)
            with caused_by("row_filter", self.source.row_filter), translated(SourceError, context):
                rows.reader.columns(rows_of(relation, self._row_filter()))
        rows.reader.columns(self._item_lines(types, no_files, lasting=not rows.is_spread))

    def check_new_files(self, known: dict[str, str], tolerated: list[Kind] | None) -> list[Kind]:
        """Fail if a file that is not among the `known` ones, as `files` gave them, is ambiguous.

        Returns the kinds of ambiguity that are `tolerated`. None stands for those of the files with
        known paths or, if none of them is left, of all the files.
        """
        stamps = self.rows.files or {}
        new = [path for path in stamps if not known.get(path, "").startswith(stamps[path])]
        checked = list(stamps) if tolerated is None else new
        checks.check_files(self.source, self.rows, self.ambiguities, checked)
        if tolerated is None:
            tolerated = self.ambiguities.kinds_in(stamps.keys() & known.keys() or stamps.keys())
        self.ambiguities.refuse(set(new), tolerated)
        return tolerated

    def check_customers(self, types: Types) -> None:
        """Fail if one customer seems to stand for many, unless the user has accepted that."""
        source = self.source
        if source.customer:
            rows = self._by_role(replace(types, item=self.item_type()), None, TRUE)
            lines = rows if source.tid else self._with_ids(rows, lasting=False)
            if message := customers.find_dominant(self.rows.reader, lines, source):
                raise SourceError(message, argument="customer")

    def bring(self, lines: Statement, beside: Sql | None = None) -> Sql:
        """Make selected lines cheap to scan. On Spark they are sharded as the table `beside` is."""
        return self.rows.engine.shards.repartition(
            self.rows.bring(lines), self.source.shard_key, beside
        )

    def bring_all(self, types: Types) -> Sql:
        """Every line, for one query. On Spark, rows without a tid get content hashes as ids."""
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
        inspects: bool = True,
    ) -> Statement:
        """The lines as (tid, ts, item, file) and, with `by`, by_value; then any `details`.

        They come from all the files or from some `paths`. `where` is a condition on `position`.
        If rows without a tid must be recognised in a later reading, their ids must be `lasting`.
        Unless it `inspects` them, the lines are not checked and give no notes.
        """
        is_checked = self.ambiguities.are_checked or self.rows.is_spread
        if inspects and not is_checked and self.rows.is_sampled_cheaply:
            checks.check_source(self.source, self.rows, self.ambiguities)
        lines = self._item_lines(types, paths, where, lasting=lasting)
        if self.conditions:
            lines = self.conditions.evaluate(self.rows.reader, lines)
        if not self.levels:
            return lines
        selection = None if paths is None else tuple(paths)
        if inspects and selection not in self._noted:
            self._noted.add(selection)
            self.rows.notes += self.levels.notes(lines)
        return self.levels.replace_items(lines, _as_type("level", types.item))

    def item_type(self) -> str:
        """The type of the items as the source has them, whatever the level."""
        column, (_, kind) = self.source.item, self._items
        element = element_of(kind)
        if is_nested(element or kind):
            message = f"Column {column!r} is {kind}; items must be single values."
            advice = Message(" Name a field, as in {item}.", item=f"{column}.sku")
            raise SourceError(message + advice if "STRUCT" in kind else message)
        if element is None and not self.source.tid:
            message = Message("Give {tid}, the column that identifies a basket: ")
            message += f"{column!r} is {kind}, not a list."
            if kind == "VARCHAR":
                message += Message(" If each cell is a basket, give {separator}.", separator=",")
            raise UsageError(message, argument="tid")
        return plain(element or kind)

    def _item_lines(
        self, types: Types, paths: list[str] | None, where: Sql = TRUE, *, lasting: bool
    ) -> Statement:
        """The lines with the source's own items, whatever the level."""
        value, kind = self.source.value, self.item_type() if self.levels else types.item
        lines = self._by_role(replace(types, item=kind), paths, where)
        if not self.source.tid:
            lines = self._with_ids(lines, lasting=lasting)
        if self._has_item_lists:
            beside = f", {amounts.unnested(value)} AS amount" if value else ""
            lines = sql("sources/lines:unnest", rows=lines, amounts=Sql(beside))
        amount = value and f", {amounts.checked(value, dict(types.details)['amount'])} AS amount"
        item = _as_type(missing.nullify_item(Sql("item"), kind), kind)
        return sql("sources/lines:clean", lines=lines, item=item, amount=Sql(amount or ""))

    def _by_role(self, types: Types, paths: list[str] | None, where: Sql) -> Statement:
        """The rows that pass `row_filter`, with a column for each role. Lists are still whole."""
        more = [f"{self._detail(key, kind)} AS {key}" for key, kind in types.details]
        if by := each(self.source.by):
            values = [self._cast(c, "by", t) for c, t in zip(by, each(types.segment), strict=True)]
            more.insert(0, f"{_packed(values)} AS by_value")
        if self.conditions:
            more += self.conditions.carried
        return sql(
            "sources/lines:select",
            tid=self._tid(types),
            time=_as_type(self._time[0], types.time),
            item=_as_type(self._items[0], self._list_if_items_are(types.item)),
            file=Sql(f"md5_number_lower({FILE})" if self.files else "0::UBIGINT"),
            more=join((f", {column}" for column in more), ""),
            rows=self._relation(paths),
            where=where,
            row_filter=self._row_filter(),
        )

    def _detail(self, key: str, kind: str) -> Sql:
        column, argument = self.source.details[key]
        if key == "customer":
            customer = self._id(column, argument, kind)
            known = missing.nullify_anonymous(customer, kind, self.source.anonymous or ())
            return _as_type(known, kind)
        return self._cast(
            column, argument, self._list_if_items_are(kind) if key == "amount" else kind
        )

    def _detail_type(self, column: str, argument: str) -> str:
        if argument == "value":
            return amounts.type_of(self.rows, column, has_item_lists=self._has_item_lists)
        return self._single_type(column, argument)

    def _with_ids(self, rows: Statement, *, lasting: bool) -> Statement:
        """Give a tid to each row, since each is a basket."""
        if not lasting:
            return sql("sources/lines:number", rows=rows)
        more = ["by_value", *self.source.details] if self.source.by else self.source.details
        digested = sql("sources/lines:digest", rows=rows, more=join((f", {c}" for c in more), ""))
        equal_rows_together = self.rows.engine.shards.repartition(digested, Sql("content"))
        return sql("sources/lines:identify", rows=equal_rows_together)

    def _relation(self, paths: list[str] | None) -> Sql:
        source, rows, filled = self.source, self.rows, self.source.fill_down or ()
        used = [rows.column(column, "item") for column in source.item_columns]
        used += [rows.column(column, "a column") for column in source.other_columns]
        used += [rows.column(column, "fill_down") for column in filled]
        rows.require_in_each_file(used)
        relation = rows.relation if paths is None else rows.of_files(paths)
        return fill_down.filled(rows, relation, source.tid, source.customer, filled)

    def _row_filter(self) -> Sql:
        """The filter as SQL. If it fails on a CSV column that stayed text, say why that did."""
        rows, condition = self.rows, row_filter.condition(self.source.row_filter)
        if rows.type_problems:
            try:
                rows.reader.count(rows.relation, condition)
            except (duckdb.BinderException, duckdb.ConversionException) as error:
                message = Message.joined(
                    " ",
                    [*rows.type_problems, Message("So {row_filter} fails: {}", first_lines(error))],
                )
                raise SourceError(message) from error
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
        return times.expression(self.rows, source.time, source.time_of_day, source.time_type)

    @property
    def _has_item_lists(self) -> bool:
        return element_of(self._items[1]) is not None

    def _list_if_items_are(self, kind: str) -> str:
        return f"{kind}[]" if self._has_item_lists else kind

    def _tid(self, types: Types) -> Sql:
        """SQL for a row's tid, which is NULL if any of its columns is missing."""
        parts = [self._id(c, "tid", t) for c, t in zip(self.source.tid, types.tid, strict=True)]
        if len(parts) < 2:
            return parts[0] if parts else TRUE
        known = join((f"{part} IS NOT NULL" for part in parts), " AND ")
        return Sql(f"CASE WHEN {known} THEN {_packed(parts)} END")

    def _id(self, column: str, argument: str, kind: str) -> Sql:
        value = name(self.rows.column(column, argument))
        return _as_type(missing.nullify_id(value, self._type(column, argument)), kind)

    def _cast(self, column: str, argument: str, kind: str) -> Sql:
        return _as_type(name(self.rows.column(column, argument)), kind)

    def _type(self, column: str, argument: str) -> str:
        return self.rows.columns[self.rows.column(column, argument)]

    def _single_type(self, column: str, argument: str) -> str:
        kind = self._type(column, argument)
        if is_nested(kind):
            raise SourceError(f"Column {column!r} is {kind}; {argument} takes single values.")
        return plain(kind)


def _packed(values: list[Sql]) -> Sql:
    """One value as it is, or a struct of several. `types.parts` takes it apart."""
    fields = join(f"part{number} := {value}" for number, value in enumerate(values))
    return values[0] if len(values) == 1 else Sql(f"struct_pack({fields})")


def _as_type(value: str, kind: str) -> Sql:
    """Cast a value. Text is compared byte by byte, whatever collation its column has."""
    if kind == "VARCHAR[]":  # DuckDB drops a lambda that only collates
        return Sql(f"list_transform({value}::{kind}, lambda x: (x || '') COLLATE \"binary\")")
    collation = ' COLLATE "binary"' if kind == "VARCHAR" else ""
    return Sql(f"({value}::{kind}{collation})")

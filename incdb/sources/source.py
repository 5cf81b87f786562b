"""How a location's rows are read as the lines of baskets."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from incdb.errors import SourceError, UsageError
from incdb.sources import row_filter
from incdb.sources.location import Location
from incdb.sources.rows import FILE, Rows
from incdb.sources.types import ZONED, Types, element_of, is_nested, plain, wider
from incdb.sources.warehouse import Warehouse
from incdb.store.engine import Engine
from incdb.store.sql import TRUE, Sql, Statement, join, literal, name, rows_of, sql


@dataclass(frozen=True)
class Source:
    location: Location
    tid: tuple[str, ...]
    """Empty when each row is a basket."""
    item: str
    time: str | None = None
    row_filter: str | None = None
    is_stable: bool = True
    """Whether an unchanged file is sure to give the same lines: see `row_filter.is_stable`."""
    by: str | None = None
    """The column whose values are mined apart. A line's tid is then (basket, segment)."""

    @contextmanager
    def open(self, warehouse: Warehouse, engine: Engine) -> Iterator["Lines"]:
        keys = (*self.tid, self.item)
        with warehouse.open(self.location, engine, keys=keys, joins=not self.is_stable) as rows:
            yield Lines(self, rows)


@dataclass(frozen=True)
class Lines:
    """An open source."""

    source: Source
    rows: Rows

    @property
    def files(self) -> dict[str, str] | None:
        """The files' stamps, if they tell the whole story of what changed."""
        return self.rows.files if self.source.is_stable else None

    def types(self, stored: Types | None = None) -> Types:
        """The columns' types now, widened to hold what was `stored` before."""
        source = self.source
        tids = tuple(plain(self._type(column, "tid")) for column in source.tid)
        now = Types(tids, self._item_type(), self._time_type())
        if stored is None:
            return now
        return Types(
            tuple(map(wider, stored.tid, now.tid, source.tid)),
            wider(stored.item, now.item, source.item),
            wider(stored.time, now.time, source.time or ""),
        )

    def select(
        self, types: Types, paths: list[str] | None = None, *, lasting: bool = True
    ) -> Statement:
        """The lines as (tid, ts, item, file), from all files or those in `paths`.

        Rows that are baskets need a `lasting` id only if they are to be recognised again.
        """
        source, rows = self.source, self.rows
        named = [*source.tid, source.item, *filter(None, [source.time])]
        rows.require_in_each_file(
            [rows.column(column, "a column") for column in named],
            list(rows.files or ()) if paths is None else paths,
        )
        relation = rows.relation
        if paths is not None:
            relation = rows_of(
                relation, f"{FILE} IN ({join(map(literal, paths))})" if paths else "false"
            )
        is_list = element_of(self._type(source.item, "item")) is not None
        lines = sql(
            "sources/lines",
            tid=self._tid(types),
            time=self._cast(source.time, "time", types.time),
            item=self._cast(source.item, "item", f"{types.item}[]" if is_list else types.item),
            file=Sql(f"md5_number_lower({FILE})" if self.files else "0::UBIGINT"),
            rows=relation,
            row_filter=row_filter.condition(source.row_filter),
        )
        if not source.tid:
            lines = sql("sources/name_rows" if lasting else "sources/number_rows", rows=lines)
        return sql("sources/unnest_lists", rows=lines) if is_list else lines

    def _tid(self, types: Types) -> Sql:
        parts = [self._cast(c, "tid", t) for c, t in zip(self.source.tid, types.tid, strict=True)]
        if len(parts) < 2:
            return parts[0] if parts else TRUE
        known = join((f"{part} IS NOT NULL" for part in parts), " AND ")
        fields = join(f"part{number} := {part}" for number, part in enumerate(parts))
        return Sql(f"CASE WHEN {known} THEN struct_pack({fields}) END")

    def _cast(self, column: str | None, argument: str, kind: str) -> Sql:
        """Text is compared byte by byte, whatever collation its column has."""
        value = name(self.rows.column(column, argument)) if column else "NULL"
        collation = ' COLLATE "binary"' if kind == "VARCHAR" else ""
        return Sql(f"{value}::{kind}{collation}")

    def _type(self, column: str, argument: str) -> str:
        return self.rows.columns[self.rows.column(column, argument)]

    def _item_type(self) -> str:
        column = self.source.item
        kind = self._type(column, "item")
        element = element_of(kind)
        if is_nested(element or kind):
            raise SourceError(f"Column {column!r} is {kind}; items must be single values.")
        if element is None and not self.source.tid:
            raise UsageError(
                f"Give tid, the column that identifies a basket: {column!r} is {kind}, not a list."
            )
        return plain(element or kind)

    def _time_type(self) -> str:
        kind = self._type(self.source.time, "time") if self.source.time else "TIMESTAMP"
        if kind != "DATE" and not kind.startswith("TIMESTAMP"):
            raise SourceError(
                f"Column {self.source.time!r} (given as time) is {kind}, not a date or a "
                "timestamp. Convert it in a SELECT, and give that as the source."
            )
        return ZONED if kind.endswith("TIME ZONE") else "TIMESTAMP"

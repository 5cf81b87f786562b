"""Items as ids: encoding lines as lists of distinct ids, and decoding sets for users."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from incdb.engine.engine import Engine, Table
from incdb.engine.settings import IS_DUCKDB_1
from incdb.engine.sql import TRUE, Sql, SqlFile, Statement, join, rows_of
from incdb.errors import UsageError
from incdb.storage.details import Details

_sql = SqlFile("storage/dictionary")

MOST_SEGMENTS = 100_000

_BYTES_PER_LINE = 60
"""The peak memory that it takes to group a line into a list."""
_ALWAYS_FITS = 2**20
"""Bytes that are too few to be worth comparing with the memory limit."""
USABLE_MEMORY = (
    "SELECT greatest(parse_formatted_bytes(if(size LIKE '%PiB', '1024 TiB', size)) // 10 * 9, 1) "
    "FROM (SELECT current_setting('memory_limit') AS size)"
)
"""DuckDB's memory limit in bytes, minus a tenth because DuckDB reports it rounded.

If there is no limit, DuckDB reports one in PiB, a unit that it cannot parse.
"""


@dataclass(frozen=True)
class Dictionary:
    """Owns the tables of items and segments. Lines have `tid`, `item` and perhaps `by_value`."""

    engine: Engine
    items: Sql
    """id (from 1, without gaps), segment and item."""
    segments: Sql | None = None
    """segment (from 1) and by_value. None without `by`."""
    details: Details = field(default_factory=Details)

    @property
    def basket(self) -> Sql:
        """The columns that identify a basket."""
        return Sql("tid, by_value" if self.segments else "tid")

    def create(self, lines: Sql) -> None:
        """Make the empty tables, with the types that `lines` have."""
        self.engine.create(self.items, _sql("items_schema", lines=lines))
        self.create_segments(lines)

    def create_segments(self, rows: Sql) -> None:
        if self.segments:
            self.engine.create(self.segments, _sql("segments_schema", rows=rows))

    def widen(self, types: dict[str, str]) -> None:
        """Cast the stored items and segment values to the `types` that lines now have."""
        for table, column in ((self.items, "item"), (self.segments, "by_value")):
            if table and self.engine.columns(table)[column] != types[column]:
                cast = f"* REPLACE ({column}::{types[column]} AS {column})"
                self.engine.create(table, rows_of(table, columns=cast))

    def occurring(self, lines: Sql) -> Table:
        """The number of lines `n` of each `item`, including NULL, in each segment."""
        counts = _sql("occurring", lines=lines, segments=self.segments)
        return self.engine.held("occurring", self.engine.shards.total(counts))

    def add_segments(self, rows: Sql) -> None:
        """Number the values of `by` in `rows` that are new."""
        if self.segments:
            new = _sql("new_segments", rows=rows, segments=self.segments)
            require_few_segments(self.engine.insert(self.segments, new))

    def add_items(self, occurring: Table) -> None:
        self.add_segments(occurring)
        found = self.with_segments(occurring)
        new = _sql("new_items", occurring=found, items=self.items)
        self.engine.insert(self.items, new)

    def fill(self, occurring: Table, threshold: Sql) -> None:
        """Number the items for a single query, after `add_segments` has numbered its segments."""
        found = self.with_segments(occurring)
        numbered = _sql("for_one_query", occurring=found, threshold=threshold)
        self.engine.create(self.items, numbered)

    def with_segments(self, rows: Sql) -> Statement:
        """Add a `segment` column to `rows`. It comes from `by_value`, or is 0 without `by`."""
        return _sql("with_segments", rows=rows, segments=self.segments)

    def value_of(self, segment: str) -> Sql:
        """A segment's value of `by`, as SQL."""
        values = f"{self.segments} AS known (known_segment, known_value)"
        return Sql(f"(SELECT known_value FROM {values} WHERE known_segment = {segment})")

    def encode(
        self, lines: Sql, size: int, groups: Sql, measures: Sql | None = None, *, every: bool = True
    ) -> Iterator[Statement]:
        """Group `size` lines by some columns, with their `items` and any other `measures`.

        DuckDB cannot spill lists to disk, so the rows come in parts that fit in memory. Unless
        `every` is set, groups that have no item in the dictionary are left out.
        """
        needed = size * _BYTES_PER_LINE
        parts = 1 + needed // self.engine.value(USABLE_MEMORY) if needed > _ALWAYS_FITS else 1
        for part in range(parts):
            yield _sql(
                "encode",
                lines=lines,
                items=self.items,
                segments=self.segments,
                groups=groups,
                measures=measures,
                every=every,
                has_parts=parts > 1,
                parts=parts,
                part=part,
            )

    def baskets(
        self, lines: Sql, size: int, max_size: int | None = None, *, every: bool = True
    ) -> Table:
        """Group `size` lines into baskets (segment, items, details) of up to `max_size` items."""
        details, more = self.details, join(self.details.of_lines())
        tid = ["tid"] if details.has_start else []
        columns = join(["segment", "items", *details.columns, *tid])
        engine, small = self.engine, f"len(items) <= {max_size}" if max_size else TRUE
        size_of_shard = size // engine.shards.count(lines)

        def encoded() -> Table:
            parts = map(
                self.with_segments,
                self.encode(lines, size_of_shard, self.basket, more, every=every),
            )
            return engine.gather("baskets", (rows_of(p, small, columns) for p in parts))

        return engine.shards.make("baskets", encoded)


class Decoder:
    """Turns sets of ids into sorted lists of items, and of their labels.

    Items get *ordinals* in the order of their values, so that sets are sorted as numbers.
    """

    def __init__(self, engine: Engine, items: Sql, *, has_labels: bool, order: str = "item"):
        """`items` has the id, item and label of each item that is in a set, and its `order`."""
        by_id = lookup(Sql("ordered"), "ordinal")
        lists = _sql("decoder", items=items, lookup=by_id, order=Sql(order))
        self._lists, self._has_labels = engine.make("decoder", lists), has_labels

    def with_ordinals(self, sets: Sql) -> Statement:
        return _sql("ordinals", sets=sets, decoder=self._lists, is_duckdb_1=IS_DUCKDB_1)

    def items(self, ordinals: str = "ordinals") -> Sql:
        return Sql(f"list_select((SELECT items FROM {self._lists}), {ordinals})")

    def label_columns(self, **ordinals: str) -> list[str]:
        """If there are labels, a column `<name>_labels` for each named list of ordinals."""
        return [
            f"list_select((SELECT labels FROM {self._lists}), {listed}) AS {column}_labels"
            for column, listed in ordinals.items()
            if self._has_labels
        ]


def lookup(rows: Sql, value: str = "value", where: str = TRUE) -> Statement:
    """A list that has each `value` of some rows at the index `id`, to use with `list_select`.

    `value` and `where` are SQL, and are not quoted.
    """
    return _sql("lookup", rows=rows, value=Sql(value), where=Sql(where))


def require_few_segments(segments: int) -> None:
    if segments > MOST_SEGMENTS:
        raise UsageError(
            f"by takes a column with at most {MOST_SEGMENTS:,} values, such as a store or a "
            "region.",
            argument="by",
        )

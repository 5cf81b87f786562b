"""The stored baskets of a source, which all the views on that source share.

They are kept as *fragments*: the lines of one basket that have one time and lie in one file. A
fragment knows the version of the store that added it and the one that removed it, so each view can
see the baskets as they were at its last refresh, even after the source has lost them.
"""

import secrets
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import NULL, Sql, SqlFile, Statement, join, name, rows_of
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.sources.detect.ambiguity import Kind
from incdb.sources.lines import window as windows
from incdb.sources.lines.level import LevelsMemo
from incdb.sources.lines.source import Source
from incdb.sources.lines.window import Instant, Span
from incdb.sources.types import Types
from incdb.storage import fingerprints
from incdb.storage.details import Details
from incdb.storage.dictionary import Dictionary
from incdb.storage.records import RecordTable
from incdb.storage.state import State

_sql = SqlFile("storage/baskets")


@dataclass
class StoreRecord:
    id: int
    source: Source
    warehouse: str | None
    """The DuckDB file that the source is in, if that is not the state file."""
    types: Types
    version: int = 0
    horizon: Instant | None = None
    """Lines up to this time are in no view's window, and are not kept."""
    files: dict[str, str] = field(default_factory=dict)
    memo: str = ""
    """The `Rows.memo` of the last reading: cached facts about the files."""
    tolerated: list[Kind] | None = field(default_factory=list)
    """The kinds of ambiguity that a new file may have. None until an upgraded store finds them."""
    position: int | None = None
    """The highest row id that was read, if the source is a table."""
    environment: str = ""
    """The DuckDB version, time zone and column types. If they change, every line is compared."""
    retyped: int = 0
    """The version in which times or values last changed type. Older views must mine again."""
    levels: LevelsMemo = field(default_factory=LevelsMemo)
    """If the source has a `level`, the state of the item info when the levels were last read."""
    may_have_removed: bool = True
    """False if the store is known to hold no removed fragments."""
    may_have_split: bool = True
    """False if it is known that every fragment has a tid, and that no two have the same."""
    salt: int = field(default_factory=partial(secrets.randbits, 63))


def store_records(state: State) -> RecordTable[StoreRecord]:
    return RecordTable(state, "stores", StoreRecord)


def is_sharded(state: State, record: StoreRecord) -> bool:
    """Whether the store was made on Spark, which keeps its baskets out of the state."""
    return record.version > 0 and not state.has("incdb_state", f"baskets_{record.id}")


@dataclass(frozen=True)
class Snapshot:
    """The version and the time span of a store that a view sees. The default is empty."""

    version: int = 0
    span: Span = field(default_factory=Span)


@dataclass(frozen=True)
class LeftOut:
    """Counts of the lines that a snapshot leaves out for a reason other than their age."""

    without_tid: int = 0
    without_time: int = 0
    baskets_without_time: int = 0
    ahead: int = 0
    """Lines that are dated more than a day in the future."""


class Touched(NamedTuple):
    """The result of `BasketStore.touched`."""

    fragments: Sql
    has_old: bool
    """Whether the earlier snapshot may see some of them."""
    has_split: bool
    """Whether some of them have the same tid."""


@dataclass(frozen=True)
class BasketStore:
    """Owns the table of fragments, whose columns are in `sql/storage/baskets.sql`."""

    engine: Engine
    record: StoreRecord
    fragments: Sql
    dictionary: Dictionary

    @staticmethod
    def stored(state: State, record: StoreRecord) -> "BasketStore":
        tables = (state.table(table, record.id) for table in _TABLES)
        return BasketStore._of(state.engine, record, *tables)

    @staticmethod
    def scratch(engine: Engine, record: StoreRecord) -> "BasketStore":
        return BasketStore._of(engine, record, *map(engine.scratch, _TABLES))

    @staticmethod
    def _of(
        engine: Engine, record: StoreRecord, fragments: Sql, items: Sql, segments: Sql
    ) -> "BasketStore":
        details = Details.of(record.source, record.types)
        dictionary = Dictionary(engine, items, segments if record.source.by else None, details)
        return BasketStore(engine, record, fragments, dictionary)

    def copied(self) -> "BasketStore":
        """A copy in scratch tables, which can be brought up to date without changing the state."""
        engine, copy = self.engine, BasketStore.scratch(self.engine, replace(self.record))
        if self.record.version:
            engine.shards.create(copy.fragments, rows_of(self.fragments))
            engine.create(copy.dictionary.items, self.dictionary.items)
            if copy.dictionary.segments and self.dictionary.segments:
                engine.create(copy.dictionary.segments, self.dictionary.segments)
        return copy

    def require_at_hand(self, state: State) -> None:
        """Fail if this connection cannot read the baskets, as when they are kept on Spark."""
        shards = self.engine.shards
        shards.require(self.fragments)
        if not shards.holds(self.fragments) and is_sharded(state, self.record):
            raise UsageError(
                Message(
                    "The view was made on Spark, which keeps its baskets. Connect with "
                    "{spark} and {storage}, or make it again here "
                    "with {replace}.",
                    spark=...,
                    storage=...,
                    replace=True,
                )
            )

    def for_tasks(self) -> "BasketStore":
        """A copy without the items and the list of files, so that Spark does not ship those."""
        dictionary = replace(self.dictionary, items=NULL)
        return replace(self, record=replace(self.record, files={}), dictionary=dictionary)

    # Reading

    def now(self, window: str | None, time: Instant) -> Snapshot:
        """The current version as a view with this `window` sees it, when the clock shows `time`."""
        span = windows.span(self.engine, self._current, window, time, self.record.types.time)
        return Snapshot(self.record.version, span)

    def due(self, time: Instant) -> Snapshot:
        """The current version, without the lines that are dated more than a day after `time`.

        A view with no window uses this if its query depends on the time of the newest basket.
        """
        span = windows.due_span(self.engine, self._current, time, self.record.types.time)
        return Snapshot(self.record.version, span)

    def at(self, snapshot: Snapshot, among: Sql | None = None) -> Statement:
        """The fragments that a snapshot sees, out of all of them or of those in `among`."""
        return _sql(
            "at",
            fragments=among or self.fragments,
            version=snapshot.version,
            within=snapshot.span.holds(self.record.types.time),
        )

    def baskets(self, fragments: Sql, max_size: int | None, *, may_be_split: bool = True) -> Sql:
        """Merge `fragments` into baskets: tid, segment, items, last time `ts`, and details."""
        engine, dictionary = self.engine, self.for_tasks().dictionary
        details, may_be_split = dictionary.details, may_be_split and self.record.may_have_split

        def merged() -> Statement:
            find_split = _sql("split", fragments=fragments)
            slots = {"fragments": fragments, "basket": dictionary.basket}
            rows = _sql("whole", **slots, details=join(details.of_fragment()))
            if may_be_split and (split := engine.make("split", find_split)).size:
                slots |= {"whole": rows, "split": split, "details": join(details.of_fragments())}
                rows = _sql("merge", **slots)
            rows = dictionary.with_segments(rows)
            return _sql("baskets", rows=rows, details=join(details.columns), max_size=max_size)

        return engine.shards.derive(merged)

    def touched(self, before: Snapshot, after: Snapshot) -> Touched:
        """All fragments of the baskets that may differ between two snapshots."""
        added = rows_of(self.fragments, f"added > {before.version}")
        if before.span == after.span and not (
            self.record.may_have_split or self.record.may_have_removed
        ):
            return Touched(added, False, False)
        was, now = (seen.span.holds(self.record.types.time) for seen in (before, after))
        touched = _sql(
            "touched",
            fragments=self.fragments,
            version=before.version,
            has_moved=before.span != after.span,
            was_within=was,
            is_within=now,
        )
        oldest, has_split = self.engine.row(_sql("oldest", fragments=touched))
        if oldest is None or oldest > before.version:
            return Touched(added, False, has_split)
        rows = self.engine.make("fragments", rows_of(touched, f"added >= {oldest}"))
        return Touched(rows, True, has_split)

    def left_out(self, snapshot: Snapshot) -> LeftOut:
        span, time_type = snapshot.span, self.record.types.time
        if span == Span() and not self.record.may_have_split:
            return LeftOut()
        counts = _sql(
            "left_out",
            fragments=self.fragments,
            version=snapshot.version,
            within=span.holds(time_type),
            is_ahead=False if span.end is None else Span(span.end).holds(time_type),
        )
        found = LeftOut(*self.engine.shards.sums(counts))
        return LeftOut(found.without_tid, ahead=found.ahead) if span.cutoff is None else found

    def digest(self) -> tuple[int, int, str | None, Instant | None]:
        """The present version's number of lines, their fingerprint, and the last tid and time."""
        sums = self.engine.shards.gather(_sql("sums", fragments=self._current))
        return self.engine.row(_sql("digest", sums=sums, mask=fingerprints.MASK))

    @property
    def line_hash(self) -> Sql:
        record = self.record
        return fingerprints.of_line(record.types, record.salt, has_time=bool(record.source.time))

    @property
    def _current(self) -> Statement:
        return rows_of(self.fragments, "removed IS NULL")

    # Writing

    def create(self, lines: Sql) -> None:
        """Make the empty tables, with the types that `lines` have."""
        self.engine.shards.clear(self.fragments, self._schema(lines), lines)
        self.dictionary.create(lines)
        self.record.may_have_split = self.engine.shards.holds(self.fragments)

    def conform(self, lines: Sql) -> None:
        """Change the tables' columns and types to those that these lines need."""
        shards, wanted = self.engine.shards, self.engine.columns(self._schema(lines))
        if (found := shards.columns(self.fragments)) != wanted:
            casts = (
                f"TRY_CAST({name(c) if c in found else 0} AS {kind}) AS {c}"
                for c, kind in wanted.items()
            )
            shards.create(self.fragments, rows_of(self.fragments, columns=join(casts)))
            self.record.may_have_split = True  # tids that differed may be equal in their new type
        self.dictionary.widen(self.engine.columns(lines))

    def append(self, lines: Sql) -> None:
        """Make a new version that has these lines too."""
        self.record.version += 1
        self._add(lines)

    def reconcile(self, lines: Sql, files: Sql | None = None, *, by_content: bool = False) -> None:
        """Make a new version whose fragments, or those from some `files`, match `lines`.

        Unchanged fragments stay as they are. They are recognised by their fingerprints or, with
        `by_content`, by their items too.
        """
        shards, version = self.engine.shards, self.record.version + 1
        if by_content:
            encoded = partial(self._encoded, lines, self._add_items(lines))
            found: Sql = shards.make("found", lambda: self.engine.gather("found", encoded()))
        else:
            measures, key = fingerprints.measures(self.line_hash), join(self._key)
            found = _sql("fingerprints", lines=lines, key=key, measures=measures)
        compare = partial(self.for_tasks()._mark_missing, found, files, version, by_content)
        differences = rows_of(shards.revise(self.fragments, compare), "NOT is_move")
        differing, missing = shards.sums(_sql("count_differences", differences=differences))
        if differing:
            self.record.version, self.record.may_have_removed = version, True
        if differing > missing:
            slots = {"lines": lines, "differences": differences, "same": _same(self._key)}
            self._add(shards.make("lines", _sql("arrived", **slots)))

    @property
    def _key(self) -> list[str]:
        return [*self.dictionary.basket.split(", "), "ts", "file", *self.dictionary.details.keys]

    def _schema(self, lines: Sql) -> Statement:
        details = self.dictionary.details
        lists = ["[]::INTEGER[] AS line_items", "[amount] AS amounts"] if details.lists else []
        more = join([*details.keys, *lists])
        return _sql("schema", lines=lines, basket=self.dictionary.basket, more=more)

    def _add_items(self, lines: Sql) -> int:
        """Add the lines' items to the dictionary. Returns the mean number of lines in a shard."""
        occurring = self.dictionary.occurring(lines)
        self.dictionary.add_items(occurring)
        size: int = self.engine.value(rows_of(occurring, columns="sum(n)")) or 0
        return size // self.engine.shards.count(lines)

    def _encoded(self, lines: Sql, size: int) -> list[Statement]:
        added, lists = f"{self.record.version} AS added", self.dictionary.details.listed()
        measures = join([fingerprints.measures(self.line_hash), added, *lists])
        return list(self.dictionary.encode(lines, size, join(self._key), measures))

    def _add(self, lines: Sql) -> None:
        store, size = replace(self, record=replace(self.record, files={})), self._add_items(lines)

        def insert() -> None:
            for part in store._encoded(lines, size):
                store.engine.insert(store.fragments, part)

        self.engine.shards.extend(self.fragments, insert)
        if not self.record.may_have_split:
            version = self.record.version
            check = _sql(
                "has_split", fragments=self.fragments, version=version, has_older=version > 1
            )
            self.record.may_have_split = self.engine.value(check)

    def _mark_missing(self, found: Sql, files: Sql | None, version: int, by_content: bool) -> Table:
        """Mark the fragments that were not `found` as removed, and return all differences.

        A fragment that has only moved to another file gets that file's number instead.
        """
        engine, details = self.engine, self.dictionary.details
        amounts = zip(details.compared("stored."), details.compared("found."), strict=True)
        compared = _sql(
            "differences",
            fragments=self.fragments,
            files=files,
            found=found,
            same=_same(["fingerprint", *self._key]),
            by_content=by_content,
            same_amounts=join((f"AND {stored} = {found}" for stored, found in amounts), " "),
            key=join(f"coalesce(stored.{c}, found.{c}) AS {c}" for c in self._key),
        )
        differences = engine.make("differences", compared)
        if differences.size and not by_content:
            moves = engine.make("moves", _sql("moves", differences=differences))
            if moves.size:
                tables = {"fragments": self.fragments, "differences": differences, "moves": moves}
                engine.run(_sql("follow_moves", **tables))
        if differences.size:
            tables = {"fragments": self.fragments, "differences": differences}
            engine.run(_sql("mark_removed", **tables, version=version))
        return differences


_TABLES = ("baskets", "dictionary", "segments")


def _same(columns: list[str]) -> Sql:
    return join((f"stored.{c} IS NOT DISTINCT FROM found.{c}" for c in columns), " AND ")

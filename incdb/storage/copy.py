"""The stored copy of a source's baskets, which all the views on that source share.

It is a table of *pieces*: the lines of one basket that have one time and lie in one file. A piece
knows the version of the copy that added it and the one that removed it, so each view can see the
baskets as they were at its last refresh, even after the source has lost them.
"""

from dataclasses import dataclass, field, replace

from incdb.engine.engine import Engine
from incdb.engine.sql import NULL, Sql, Statement, rows_of, sql
from incdb.errors import UsageError
from incdb.sources import window as windows
from incdb.sources.source import Source
from incdb.sources.types import Types
from incdb.sources.window import Instant
from incdb.storage.state import State


@dataclass
class CopyRecord:
    id: int
    source: Source
    warehouse: str | None
    """The DuckDB file that the source is in, if that is not the state's."""
    types: Types
    version: int = 0
    horizon: Instant | None = None
    """Lines up to this time are in no view's window, and are not kept."""
    files: dict[str, str] = field(default_factory=dict)
    environment: str = ""
    """What else decides how the source is read. When it changes, every line is compared."""


def is_sharded(state: State, record: CopyRecord) -> bool:
    """Whether the copy was made on Spark, which keeps its pieces out of the state."""
    return record.version > 0 and not state.has("incdb_state", f"pieces_{record.id}")


def require_at_hand(state: State, record: CopyRecord) -> None:
    shards, pieces = state.engine.shards, state.table("pieces", record.id)
    shards.require(pieces)
    if not shards.holds(pieces) and is_sharded(state, record):
        raise UsageError(
            "The view was made on Spark, which keeps its baskets. Connect with spark=… and "
            "storage=… (or --spark and --storage), or make it again here with replace=True."
        )


@dataclass(frozen=True)
class Moment:
    """What a view sees of a copy."""

    version: int
    cutoff: Instant | None


@dataclass(frozen=True)
class Copy:
    engine: Engine
    record: CopyRecord
    pieces: Sql
    dictionary: Sql

    @staticmethod
    def stored(state: State, record: CopyRecord) -> "Copy":
        tables = state.table("pieces", record.id), state.table("dictionary", record.id)
        return Copy(state.engine, record, *tables)

    def create(self, lines: Sql) -> None:
        """Make the empty tables, with the types that `lines` have."""
        self.engine.shards.clear(self.pieces, sql("maintenance/no_pieces", lines=lines), lines)
        self.engine.create(self.dictionary, sql("maintenance/no_dictionary", lines=lines))

    def for_tasks(self) -> "Copy":
        """The same without the dictionary and the list of files, which would be sent along."""
        return replace(self, record=replace(self.record, files={}), dictionary=NULL)

    @property
    def live(self) -> Statement:
        return rows_of(self.pieces, "removed IS NULL")

    def now(self, window: str | None) -> Moment:
        return Moment(self.record.version, windows.cutoff(self.engine, self.live, window))

    def within(self, cutoff: Instant | None) -> Sql:
        return windows.after(cutoff, self.record.types.time)

    def visible(self, moment: Moment, pieces: Sql | None = None) -> Statement:
        return sql(
            "maintenance/visible_pieces",
            pieces=pieces or self.pieces,
            version=moment.version,
            within=self.within(moment.cutoff),
        )

    def skipped_lines(self, moment: Moment) -> int:
        skipped = rows_of(self.visible(moment), "tid IS NULL", "sum(lines)")
        return self.engine.shards.sums(skipped)[0]

    def baskets(self, pieces: Sql, max_size: int | None) -> Sql:
        """Put `pieces` together as baskets: tid, items, and the time of the `newest` line."""
        engine, pieces = self.engine, rows_of(pieces, "tid IS NOT NULL")

        def merged() -> Statement:
            split = engine.make("split", sql("maintenance/split_baskets", pieces=pieces))
            baskets = rows_of(pieces, columns="tid, items, ts AS newest")
            if split.size:
                baskets = sql("maintenance/merge_pieces", pieces=pieces, split=split)
            return rows_of(baskets, f"len(items) <= {max_size}") if max_size else baskets

        return engine.shards.derive(merged)

    def forget(self, moments: list[Moment]) -> None:
        """Delete the pieces that none of these moments, nor any later one, can see."""
        shards = self.engine.shards
        shards.delete(self.pieces, f"removed <= {min(m.version for m in moments)}")
        cutoffs = [moment.cutoff for moment in moments if moment.cutoff is not None]
        if len(cutoffs) == len(moments) and min(cutoffs) != windows.END_OF_TIME:
            self.record.horizon = min(cutoffs)
            shards.delete(self.pieces, f"ts IS NULL OR NOT {self.within(min(cutoffs))}")

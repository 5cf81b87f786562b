"""Bringing a copy up to date with its source, reading as little as it can.

Files have stamps, so only new and rewritten ones are read. A table has no such thing: one scan
checks that the lines seen before still add up to the same fingerprint, and finds those that are
plainly new. Where that fails, the fingerprints of pieces tell which ones differ.
"""

import duckdb

from incdb.maintenance.copy import Copy, Moment
from incdb.sources import window as windows
from incdb.sources.source import Lines
from incdb.sources.window import Instant
from incdb.store import encoding
from incdb.store.sql import TRUE, Sql, Statement, literal, rows_of, sql

_MARK = Sql("(hash(hash(tid, ts, item)) >> 1)::BIGINT")
"""A fingerprint is the sum of its lines' marks, modulo 2**63. XOR would miss a doubled line."""
_TALLIES = Sql(f"count(*) AS lines, (sum({_MARK}) & {2**63 - 1})::BIGINT AS print")


def sync(copy: Copy, lines: Lines, window: str | None, *, append_only: bool = False) -> Moment:
    """Update the copy, and give the moment that a view with this `window` should now see."""
    record = copy.record
    if record.version:
        _Sync(copy, lines, append_only).run(record.horizon)
        now = copy.now(window)
        reaches = now.cutoff not in (None, windows.END_OF_TIME)
        if record.horizon is None or (reaches and (now.cutoff or 0) >= record.horizon):
            return now
    # The copy is new, or the window has moved back past lines that it let go.
    everything = lines.select(lines.types(record.types), lasting=False)
    horizon = windows.cutoff(lines.rows.reader, everything, window)
    if record.version and horizon is not None and record.horizon is not None:
        horizon = min(horizon, record.horizon)
    _Sync(copy, lines, append_only).run(horizon)
    return copy.now(window)


class _Sync:
    def __init__(self, copy: Copy, lines: Lines, append_only: bool):
        self.copy, self.record, self.engine = copy, copy.record, copy.engine
        self.lines, self.reader, self.append_only = lines, lines.rows.reader, append_only

    def run(self, horizon: Instant | None) -> None:
        record, files = self.record, self.lines.files
        settings = f"DuckDB {duckdb.__version__}, {self.reader.setting('TimeZone')}, "
        is_comparable = record.horizon == horizon and record.environment.startswith(settings)
        if is_comparable and files == record.files:
            return
        types = self.lines.types(record.types)
        if types != record.types:
            record.types = types
            self._widen()
        environment = settings + repr(self.lines.rows.columns)
        is_comparable = is_comparable and environment == record.environment
        record.horizon, record.environment = horizon, environment
        if not record.version:
            lines = self._bring(self._select())
            self.copy.create(lines)
            self._append(lines)
        elif is_comparable and files:
            self._follow_files(files)
        elif not (is_comparable and self._follow_appends()):
            self._reconcile(self._select())
        record.files = files or {}

    def _follow_files(self, files: dict[str, str]) -> None:
        known = self.record.files
        fresh = self._select([path for path in files if files[path] != known.get(path)])
        if stale := [path for path in known if known[path] != files.get(path)]:
            paths = self.engine.make("paths", sql("maintenance/file_ids"), {"paths": stale})
            self._reconcile(fresh, Sql(f"file IN (FROM {paths})"))
        else:
            self._append(self._bring(fresh))

    def _follow_appends(self) -> bool:
        """Add the lines past the last tid or time, if all the others are as they were."""
        *stored, last_tid, last_time = self.engine.row(
            sql("maintenance/copy_digest", pieces=self.copy.live, tid=self._own_tid)
        )
        is_new = self._is_past(last_tid, last_time)
        digest = sql(
            "maintenance/source_digest",
            lines=self._select(),
            is_new=is_new,
            mark=Sql("0") if self.append_only else _MARK,
        )
        size, fingerprint, new = self.reader.row(digest)
        if size != stored[0] or not (self.append_only or fingerprint == stored[1]):
            return False
        if new:
            self._append(self._bring(rows_of(self._select(), is_new)))
        return True

    def _is_past(self, tid: str | None, time: Instant | None) -> Sql:
        """A condition that no line of a stored piece meets."""
        types = self.record.types
        tests = [] if time is None else [self.copy.within(time)]
        if tid is not None and len(types.tid) == 1:
            tests.append(Sql(f"{self._own_tid} > {literal(tid)}::{types.tid[0]}"))
        return Sql(f"({' OR '.join(tests) or 'false'})")

    def _reconcile(self, lines: Statement, among: Sql = TRUE) -> None:
        """Make the pieces, or those `among` them, match `lines`. Equal ones are not touched."""
        engine, table = self.engine, self.copy.pieces
        brought = self._bring(lines)
        compared = sql(
            "maintenance/differences", lines=brought, tallies=_TALLIES, pieces=table, among=among
        )
        differences = engine.make("differences", compared)
        moves = engine.make("moves", sql("maintenance/moves", differences=differences))
        if moves.size:
            engine.run(sql("maintenance/move_pieces", pieces=table, moves=moves))
            engine.run(sql("maintenance/settle_moves", differences=differences, moves=moves))
        if differences.size == 2 * moves.size:
            return
        self.record.version += 1
        version = self.record.version
        engine.run(
            sql("maintenance/retire", pieces=table, differences=differences, version=version)
        )
        if engine.count(differences, "piece IS NULL"):
            arrived = sql("maintenance/arrived_lines", lines=brought, differences=differences)
            self._add(engine.make("lines", arrived))

    def _append(self, lines: Sql) -> None:
        self.record.version += 1
        self._add(lines)

    def _add(self, lines: Sql) -> None:
        engine, copy = self.engine, self.copy
        occurring = engine.make("occurring", sql("maintenance/occurring_items", lines=lines))
        new_items = sql("maintenance/new_words", occurring=occurring, dictionary=copy.dictionary)
        engine.insert(copy.dictionary, new_items)
        size = engine.value(rows_of(occurring, columns="sum(lines)")) or 0
        tallies = f"{_TALLIES}, {self.record.version} AS added,"
        for part in encoding.in_parts(engine, lines, size):
            pieces = encoding.grouped(
                part, copy.dictionary, by="tid, ts, file", tallies=tallies, every=True
            )
            engine.insert(copy.pieces, pieces)

    def _widen(self) -> None:
        types = self.reader.columns(self._select())
        for table, column in [
            (self.copy.pieces, "tid"),
            (self.copy.pieces, "ts"),
            (self.copy.dictionary, "item"),
        ]:
            if self.engine.columns(table)[column] != types[column]:
                cast = f"* REPLACE ({column}::{types[column]} AS {column})"
                self.engine.create(table, rows_of(table, columns=cast))

    @property
    def _own_tid(self) -> Sql:
        return Sql("tid.basket" if self.record.source.by else "tid")

    def _select(self, paths: list[str] | None = None) -> Statement:
        lines = self.lines.select(self.record.types, paths)
        return rows_of(lines, self.copy.within(self.record.horizon))

    def _bring(self, lines: Statement) -> Sql:
        return self.lines.rows.bring(lines)

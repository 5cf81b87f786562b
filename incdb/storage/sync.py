"""Bringing a copy up to date with its source, reading as little as it can.

Files have stamps, so only new and rewritten ones are read. A table has no such thing: one scan
checks that the lines seen before still add up to the same fingerprint, and finds those that are
plainly new. Where that fails, the fingerprints of pieces tell which ones differ.
"""

from collections.abc import Callable
from functools import partial

import duckdb

from incdb.engine.sql import TRUE, Sql, Statement, literal, rows_of, sql
from incdb.sources import window as windows
from incdb.sources.source import Lines
from incdb.sources.window import Instant
from incdb.storage import fingerprints, pieces
from incdb.storage.copy import Copy, Moment


def sync(
    copy: Copy, lines: Lines, window: str | None, *, append_only: bool = False
) -> Callable[[], Moment]:
    """Read what the copy lacks. Call the result once the source is closed, to finish the work.

    It gives the moment that a view with this `window` should now see.
    """
    record, step = copy.record, _Sync(copy, lines, append_only)
    if record.version:
        step.run(record.horizon)
    if not record.version or not _reaches_back(step, window):
        everything = lines.select(lines.types(record.types), lasting=False)
        horizon = windows.cutoff(lines.rows.reader, everything, window)
        if record.version and horizon is not None and record.horizon is not None:
            horizon = min(horizon, record.horizon)
        step.run(horizon)

    def finish() -> Moment:
        step.finish()
        return copy.now(window)

    return finish


def _reaches_back(step: "_Sync", window: str | None) -> bool:
    """Whether the copy has all of the window, which may have moved back past lines it let go."""
    horizon = step.record.horizon
    if horizon is None:
        return True
    step.finish()
    cutoff = step.copy.now(window).cutoff
    return cutoff is not None and horizon <= cutoff < windows.END_OF_TIME


class _Sync:
    def __init__(self, copy: Copy, lines: Lines, append_only: bool):
        self.copy, self.record, self.engine = copy, copy.record, copy.engine
        self.lines, self.reader, self.append_only = lines, lines.rows.reader, append_only
        self._pending: list[Callable[[], None]] = []

    def finish(self) -> None:
        while self._pending:
            self._pending.pop()()

    def _then(self, store: Callable[[Sql], None], lines: Sql) -> None:
        """Lines that came from another connection can be stored after that has been let go."""
        self._pending.append(partial(store, lines))
        if self.reader is self.engine:
            self.finish()

    def run(self, horizon: Instant | None) -> None:
        record, files = self.record, self.lines.files
        settings = f"DuckDB {duckdb.__version__}, {self.reader.setting('TimeZone')}, "
        same_horizon = record.horizon == horizon
        if same_horizon and files == record.files and record.environment.startswith(settings):
            return
        types = self.lines.types(record.types)
        if types != record.types:
            record.types = types
            self._widen()
        environment = settings + repr(self.lines.rows.columns)
        is_comparable = same_horizon and environment == record.environment
        record.horizon, record.environment = horizon, environment
        if not record.version:
            lines = self._bring(self._select())
            self.copy.create(lines)
            self._then(self._append, lines)
        elif is_comparable and files:
            self._follow_files(files)
        elif not (is_comparable and self._follow_appends()):
            self._then(self._reconcile, self._bring(self._select()))
        record.files = files or {}

    def _follow_files(self, files: dict[str, str]) -> None:
        known = self.record.files
        fresh = self._select([path for path in files if files[path] != known.get(path)])
        if stale := [path for path in known if known[path] != files.get(path)]:
            paths = self.engine.make("paths", sql("maintenance/file_ids"), {"paths": stale})
            among = Sql(f"file IN (FROM {paths})")
            self._then(partial(self._reconcile, among=among), self._bring(fresh))
        else:
            self._then(self._append, self._bring(fresh))

    def _follow_appends(self) -> bool:
        """Add the lines past the last tid or time, if all the others are as they were."""
        digests = self.engine.shards.gather(
            sql("maintenance/shard_digest", pieces=self.copy.live, tid=self._own_tid)
        )
        *stored, last_tid, last_time = self.engine.row(
            sql("maintenance/copy_digest", digests=digests, mask=fingerprints.MASK)
        )
        is_new = self._is_past(last_tid, last_time)
        digest = sql(
            "maintenance/source_digest",
            lines=self._select(),
            is_new=is_new,
            mark=Sql("0") if self.append_only else self._mark,
        )
        size, fingerprint, new = self.reader.shards.sums(digest)
        fingerprint &= fingerprints.MASK
        if size != stored[0] or not (self.append_only or fingerprint == stored[1]):
            return False
        if new:
            self._then(self._append, self._bring(rows_of(self._select(), is_new)))
        return True

    def _is_past(self, tid: str | None, time: Instant | None) -> Sql:
        """A condition that no line of a stored piece meets."""
        types = self.record.types
        tests = [] if time is None else [self.copy.within(time)]
        if tid is not None and len(types.tid) == 1:
            tests.append(Sql(f"{self._own_tid} > {literal(tid)}::{types.tid[0]}"))
        return Sql(f"({' OR '.join(tests) or 'false'})")

    def _reconcile(self, lines: Sql, among: Sql = TRUE) -> None:
        """Make the pieces, or those `among` them, match `lines`. Equal ones are not touched."""
        shards, table = self.engine.shards, self.copy.pieces
        version = self.record.version + 1
        retire = partial(pieces.retire, self.engine, table, among, lines, self._mark, version)
        differences = rows_of(shards.revise(table, retire), "NOT is_move")
        found, stored = shards.sums(rows_of(differences, columns="count(*), count(piece)"))
        if found:
            self.record.version = version
        if found > stored:
            arrived = sql("maintenance/arrived_lines", lines=lines, differences=differences)
            pieces.add(self.copy, shards.make("lines", arrived), self._mark)

    def _append(self, lines: Sql) -> None:
        self.record.version += 1
        pieces.add(self.copy, lines, self._mark)

    def _widen(self) -> None:
        shards, types = self.engine.shards, self.reader.columns(self._select())
        for table, column in [
            (self.copy.pieces, "tid"),
            (self.copy.pieces, "ts"),
            (self.copy.dictionary, "item"),
        ]:
            if shards.columns(table)[column] != types[column]:
                cast = f"* REPLACE ({column}::{types[column]} AS {column})"
                shards.create(table, rows_of(table, columns=cast))

    @property
    def _mark(self) -> Sql:
        return fingerprints.mark(self.record.types, has_time=self.record.source.time is not None)

    @property
    def _own_tid(self) -> Sql:
        return Sql("tid.basket" if self.record.source.by else "tid")

    def _select(self, paths: list[str] | None = None) -> Statement:
        lines = self.lines.select(self.record.types, paths)
        return rows_of(lines, self.copy.within(self.record.horizon))

    def _bring(self, lines: Statement) -> Sql:
        return self.lines.bring(lines, beside=self.copy.pieces)

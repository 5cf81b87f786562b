"""Bringing a store up to date with its source, reading as little as it can.

Each file has a stamp (its size and times), so only new and rewritten files are read. A table has
none. Instead, one scan checks that the lines seen before still have the same total fingerprint, and
then the other lines are new. If that check fails, each fragment's fingerprint is compared.

A store's *horizon* is the latest time that it leaves out, because no view's window includes it.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal

import duckdb

from incdb.engine import transit
from incdb.engine.sql import TRUE, Sql, Statement, literal, rows_of, sql
from incdb.sources.lines import window as windows
from incdb.sources.lines.lines import Lines
from incdb.sources.lines.window import Instant, Span
from incdb.storage import fingerprints
from incdb.storage.baskets import BasketStore, Snapshot

Trust = Literal["old lines", "fingerprints", "nothing"]
"""What a refresh relies on: unchanged old lines, fingerprints and stamps, or nothing."""


def sync(
    store: BasketStore,
    lines: Lines,
    window: str | None,
    now: Instant,
    trust: Trust = "fingerprints",
) -> Callable[[], Snapshot]:
    """Read the changes in the source, and return a function that finishes storing them.

    Call that function after closing the source. It returns the snapshot that a view with this
    `window` should see at the time `now`.
    """
    record, step = store.record, _Sync(store, lines, trust)
    if record.version:
        step.run(record.horizon)
    if not record.version or not _covers_window(step, window, now):
        types = lines.types(record.types)
        # These lines only give the window's span and are not stored, so their ids need not last.
        everything = lines.select(types, lasting=False)
        horizon = windows.span(lines.rows.reader, everything, window, now, types.time).cutoff
        if record.version and horizon is not None and record.horizon is not None:
            horizon = min(horizon, record.horizon)
        step.run(horizon)

    def finish() -> Snapshot:
        step.finish()
        return store.now(window, now)

    return finish


def _covers_window(step: "_Sync", window: str | None, now: Instant) -> bool:
    """Whether the store has the whole window, which moves back when new lines are deleted."""
    horizon = step.record.horizon
    if horizon is None:
        return True
    step.finish()
    span = step.store.now(window, now).span
    return span.cutoff is not None and span.end is not None and horizon <= span.cutoff


class _Sync:
    def __init__(self, store: BasketStore, lines: Lines, trust: Trust):
        self.store, self.record, self.engine = store, store.record, store.engine
        self.lines, self.reader, self.trust = lines, lines.rows.reader, trust
        self._pending: list[Callable[[], None]] = []
        self._has_same_rows = False
        """Whether a table has no new lines, and all its old ones lie within `record.position`."""

    def finish(self) -> None:
        while self._pending:
            self._pending.pop()()

    def run(self, horizon: Instant | None) -> None:
        record, store, files = self.record, self.store, self.lines.files
        self._has_same_rows = False
        settings = f"DuckDB {duckdb.__version__}, {self.reader.setting('TimeZone')}, "
        is_comparable = record.horizon == horizon and self.trust != "nothing"
        if is_comparable and files == record.files and record.environment.startswith(settings):
            return
        types = self.lines.types(record.types)
        record.tolerated = self.lines.check_new_files(record.files, record.tolerated)
        is_retyped = (types.time, types.details) != (record.types.time, record.types.details)
        if record.version and is_retyped:
            record.version = record.retyped = record.version + 1
        environment = settings + repr(self.lines.columns_read) + self.lines.rows.conversions
        # Fingerprints of different types are not comparable: 199 and 1.99 have the same bits.
        by_content = self.trust == "nothing" or types != record.types
        is_comparable = is_comparable and (types, environment) == (record.types, record.environment)
        record.types, record.horizon, record.environment = types, horizon, environment
        if not record.version:
            lines = self._bring(self._select())
            store.create(lines)
            self._store(store.append, lines)
        elif is_comparable and files:
            self._sync_files(files)
        elif not (is_comparable and self._sync_appended()):
            if not is_comparable:
                store.conform(
                    transit.nulls(self.reader.columns(self._select([] if files else None)))
                )
            compare = partial(store.reconcile, by_content=by_content)
            self._store(compare, self._bring(self._select()))
        record.files, record.memo = files or {}, self.lines.rows.memo
        if not (position := self.lines.position):
            record.position = None
        elif not self._has_same_rows:
            record.position = self.reader.value(
                rows_of(self.lines.rows.relation, columns=f"max({position})")
            )

    def _store(self, write: Callable[[Sql], None], lines: Sql) -> None:
        """Store lines now or, if they came from another connection, after it has been released."""
        self._pending.append(partial(write, lines))
        if self.reader is self.engine:
            self.finish()

    def _sync_files(self, files: dict[str, str]) -> None:
        known = self.record.files
        fresh = self._bring(
            self._select([path for path in files if files[path] != known.get(path)])
        )
        if stale := [path for path in known if known[path] != files.get(path)]:
            gone = self.engine.make("files", sql("storage/baskets:file_numbers"), {"paths": stale})
            self._store(partial(self.store.reconcile, files=gone), fresh)
        else:
            self._store(self.store.append, fresh)

    def _sync_appended(self) -> bool:
        """If lines were only appended, store them. Returns False if any old line has changed."""
        size, fingerprint, last_tid, last_time = self.store.digest()
        trusts, has_position = self.trust == "old lines", self.record.position is not None
        line_sum = 0 if trusts else Sql(f"sum({self.store.line_hash})")
        for attempt, (old, new) in enumerate(self._old_and_new(last_tid, last_time)):
            sums = sql("storage/baskets:old_lines", old=old, new=new, line_sum=line_sum)
            found, total, has_new = self.reader.shards.sums(sums)
            if found == size:
                is_unchanged = trusts or total & fingerprints.MASK == fingerprint
                if is_unchanged and has_new:
                    self._select()  # for its checks and notes
                    self._store(self.store.append, self._bring(new))
                self._has_same_rows = is_unchanged and not has_new and attempt == 0 and has_position
                return is_unchanged
        return False

    def _old_and_new(
        self, tid: str | None, time: Instant | None
    ) -> Iterator[tuple[Statement, Statement]]:
        """Guesses at which lines are old and which new: by row id, and then by tid and time."""
        record, position = self.record, self.lines.position
        select = partial(self._select, inspects=False)
        if position and record.position is not None and self.trust != "old lines":
            # New lines may join an old basket. A file number of their own makes them new fragments.
            new = select(where=Sql(f"{position} > {record.position}"))
            yield (
                select(where=Sql(f"{position} <= {record.position}")),
                sql("storage/baskets:with_file_number", lines=new, file=record.version),
            )
        tests = [] if time is None else [Span(time).holds(record.types.time)]
        if tid is not None and len(record.types.tid) == 1:
            tests.append(Sql(f"tid > {literal(tid)}::{record.types.tid[0]}"))
        is_new = f"({' OR '.join(tests) or 'false'})"
        yield rows_of(select(), f"{is_new} IS NOT TRUE"), rows_of(select(), is_new)

    def _select(
        self, paths: list[str] | None = None, where: Sql = TRUE, *, inspects: bool = True
    ) -> Statement:
        """The lines to keep. Those without a time are in no window, but a note counts them."""
        lines = self.lines.select(self.record.types, paths, where=where, inspects=inspects)
        if self.record.horizon is None:
            return lines
        is_recent = Span(self.record.horizon).holds(self.record.types.time)
        return rows_of(lines, f"ts IS NULL OR {is_recent}")

    def _bring(self, lines: Statement) -> Sql:
        return self.lines.bring(lines, beside=self.store.fragments)

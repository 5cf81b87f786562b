"""Databases that are attached beside the one that incdb opened, and the user's `init` script.

An attachment belongs to the whole database, so each is made through a cursor: a failure there does
not end the transaction that is under way.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import duckdb

from incdb.engine.engine import Engine
from incdb.engine.failures import first_lines
from incdb.engine.opening import is_locked, patiently, told_as_lock
from incdb.engine.sql import literal, name
from incdb.errors import LockedError, SourceError, StateError, UsageError

_TEXT = re.compile(r"'((?:[^']|'')*)'|(\$\w*\$)(.*?)\2", re.DOTALL)

_FILES = "SELECT database_name, path, readonly FROM duckdb_databases() WHERE type = 'duckdb'"


@dataclass(frozen=True)
class Lookup:
    """Where a connection found tables when a view was made, for any other one to find them too."""

    attached: dict[str, str] = field(default_factory=dict, hash=False)
    """The paths of DuckDB files, by the names that they had."""
    search_path: str | None = None
    """Without the name of the warehouse's own database, whose file may be renamed."""

    @classmethod
    def of(cls, reader: Engine, home: str) -> "Lookup":
        files = {alias: path for alias, path, _ in _files(reader)}
        if Path(files.get(home, "")).stem == home:
            del files[home]
        own = rf'(^|,)("{re.escape(home)}"|{re.escape(home)})\.'
        path = re.sub(own, r"\1", reader.setting("search_path"))
        return cls(files, "" if path == "main" else path)

    def moved(self, move: Callable[[str], str]) -> "Lookup":
        return replace(self, attached={alias: move(path) for alias, path in self.attached.items()})

    def apply(self, reader: Engine, home: str | None, texts: list[str], wait: float) -> None:
        """Until the transaction ends, attach what the SQL in `texts` may name, and set the path."""
        missing = dict(self.attached)
        if missing:
            for (alias,) in reader.run("SELECT database_name FROM duckdb_databases()"):
                missing.pop(alias, None)
        while named := _named(missing, reader, [*texts, self.search_path or ""]):
            for alias in named:
                _attach(reader, alias, Path(missing.pop(alias)), wait, named[alias])
        if self.search_path or (self.search_path == "" and reader.setting("search_path")):
            own = name(home or reader.own_database())
            entries = re.findall(r'(?:"[^"]*"|[^",])+', self.search_path or "main")
            is_full = re.compile(r'(?:"[^"]*"|[^".])+\.').match
            path = ",".join(entry if is_full(entry) else f"{own}.{entry}" for entry in entries)
            reader.change_settings({"search_path": path})


def _named(files: dict[str, str], reader: Engine, texts: list[str]) -> dict[str, bool]:
    """Those that `texts` name, as true, and those that only an SQL view or a macro may."""
    if not files:
        return {}
    stored = reader.run(
        "SELECT sql FROM duckdb_views() WHERE NOT internal UNION ALL "
        "SELECT macro_definition FROM duckdb_functions() WHERE NOT internal"
    )
    return {
        alias: is_sure
        for is_sure, text in (
            (False, " ".join(str(row[0]) for row in stored)),
            (True, " ".join(texts)),
        )
        for alias in files
        if re.search(rf'(?<!\w){re.escape(name(alias)[1:-1])}"?\s*\.', text, re.IGNORECASE)
    }


def _attach(reader: Engine, alias: str, path: Path, wait: float, is_needed: bool) -> None:
    def attempt() -> None:
        with told_as_lock(path, wait):
            _beside(reader, f"ATTACH {literal(str(path))} AS {name(alias)} (READ_ONLY)")

    if path.is_file():
        patiently(attempt, wait)
        reader.afterwards.callback(_detach, reader, alias)
    elif is_needed:
        raise SourceError(
            f"There is no DuckDB file at {path}, which was attached as {alias}. If it has moved, "
            "point the views at it with relocate(old, new)."
        )


@dataclass(frozen=True)
class Init:
    """SQL to run first on each connection. It may hold secrets, so it is never logged or shown."""

    text: str = field(default="", repr=False)
    wait: float = 0

    @classmethod
    def read(cls, path: Path, wait: float) -> "Init":
        try:
            return cls(path.read_text("utf-8-sig"), wait)
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", "it is not UTF-8")
            raise UsageError(
                f"init must be a file of SQL, which cannot be read: {cause}."
            ) from None

    def run(self, engine: Engine, *, only_reads: bool) -> None:
        """With `only_reads`, an ATTACH that names no mode is read-only."""
        try:
            statements = engine.connection.extract_statements(self.text) if self.text else []
        except duckdb.Error as error:
            line = re.search(r"LINE (\d+):", str(error))
            place = f", in line {line[1]}" if line else ""
            raise UsageError(f"init is not valid SQL{place}.") from None
        for number, statement in enumerate(statements, 1):
            attaches = statement.type == duckdb.StatementType.ATTACH
            text = _read_only(statement.query) if attaches and only_reads else statement.query
            patiently(partial(_run_once, engine, text, number), self.wait)


def hand_over(old: Engine, new: Engine) -> None:
    """Move the attached files and the search path from a database in memory to its successor."""
    with suppress(duckdb.Error):  # the old one is closed, or a file needs what only init has
        lookup, files = Lookup.of(old, old.own_database()), _files(old)
        old.run("RESET search_path")
        for alias, _, _ in files:
            _detach(old, alias)
        for alias, path, is_read_only in files:
            new.run(f"ATTACH {literal(path)} AS {name(alias)}" + " (READ_ONLY)" * is_read_only)
        new.run(f"SET search_path = {literal(lookup.search_path or '')}")


def _read_only(attach: str) -> str:
    text = attach.encode()
    starts = [at for at, _ in duckdb.tokenize(attach) if text[at : at + 2] not in (b"--", b"/*")]
    words = [(at, text[at:].upper()) for at in starts]
    if any(re.match(rb"READ_?(ONLY|WRITE)\b|'(:MEMORY:.*)?'", rest) for _, rest in words):
        return attach
    end = next((at for at, rest in words if rest[:1] == b";"), len(text))
    last = max(at for at, _ in words if at < end)
    if text[last : last + 1] == b")":
        return f"{text[:last].decode()}, READ_ONLY)"
    return f"{text[:end].decode()}\n(READ_ONLY)"


def _run_once(engine: Engine, statement: str, number: int) -> None:
    """Another connection to the same database may have run it already."""
    try:
        engine.connection.execute(statement).fetchall()
    except duckdb.Error as error:
        cause = first_lines(error)
        if re.search("already (exists|attached)", cause) and _is_done(engine, statement, cause):
            return
        for quoted, _, in_dollars in _TEXT.findall(statement):
            text = in_dollars or quoted.replace("''", "'")
            if text and not re.fullmatch(r"[^=@?]+\.\w+", text):  # anything but a file's name
                cause = cause.replace(text, "…")
        kind = LockedError if is_locked(error) else StateError
        raise kind(f"Statement {number} of init failed: {cause}") from None


def _is_done(engine: Engine, statement: str, cause: str) -> bool:
    """An ATTACH is only done if the name that is taken stands for the same database."""
    attached = engine.run("SELECT database_name, coalesce(path, '') FROM duckdb_databases()")
    return "attach" not in cause.lower() or any(
        f'"{alias}"' in cause and alias in statement and Path(path).name in statement
        for alias, path in attached
    )


def _files(engine: Engine) -> list[tuple[str, str, bool]]:
    return [row for row in engine.run(_FILES) if row[1] and Path(row[1]).is_file()]


def _detach(engine: Engine, alias: str) -> None:
    with suppress(duckdb.Error):  # a fatal error has closed the database
        _beside(engine, f"DETACH {name(alias)}")


def _beside(engine: Engine, statement: str) -> None:
    with engine.connection.cursor() as cursor:
        cursor.execute(statement)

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
from incdb.engine.opening import is_locked, open_errors, retry_while_locked
from incdb.engine.sql import literal, name, sql
from incdb.errors import LockedError, SourceError, StateError, UsageError
from incdb.messages import Message

_WITHOUT_SECRETS = re.compile(
    r"""(?: ATTACH \s+ (?:DATABASE\s+)? (?:IF\s+NOT\s+EXISTS\s+)? '(?:[A-Z]:)?[^':=@?;]*\.\w+'
            (?:\s+AS\s+\w+)? \s* (?:\( (?:READ_ONLY|READ_WRITE|TYPE\s+\w+|[\s,])* \))?
        | (?:USE|LOAD|INSTALL) \s+ [\w.]+
        ) [\s;]*""",
    re.VERBOSE | re.IGNORECASE,
)
"""The statements whose errors are safe to show. DuckDB may quote any part of another statement,
reworded or cut short, and also a value that it took from a variable or the environment."""
_LEADING_COMMENTS = re.compile(r"(?:\s|--.*\n|/\*(?s:.*?)\*/)*+")

_DATABASES = "SELECT database_name, coalesce(path, '') FROM duckdb_databases()"
_FILES = "SELECT database_name, path, readonly FROM duckdb_databases() WHERE type = 'duckdb'"


@dataclass(frozen=True)
class Lookup:
    """A view's attached files and search path, with which any connection finds its tables."""

    attached: dict[str, str] = field(default_factory=dict, hash=False)
    """The path of each attached DuckDB file, by its alias."""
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
        if self.attached:
            self._attach_files(reader, " ".join([*texts, self.search_path or ""]), wait)
        if self.search_path or (self.search_path == "" and reader.setting("search_path")):
            own = name(home or reader.own_database())
            entries = re.findall(r'(?:"[^"]*"|[^",])+', self.search_path or "main")
            is_full = re.compile(r'(?:"[^"]*"|[^".])+\.').match
            path = ",".join(entry if is_full(entry) else f"{own}.{entry}" for entry in entries)
            if path.replace('"', "") != reader.setting("search_path").replace('"', ""):
                reader.change_settings({"search_path": path})

    def _attach_files(self, reader: Engine, text: str, wait: float) -> None:
        """Attach each file that some SQL uses, or check that its alias still means that file."""
        present = {alias.lower(): path for alias, path in reader.run(_DATABASES)}
        pending = {
            alias: Path(path)
            for alias, path in self.attached.items()
            if not _is_same_file(present.get(alias.lower(), ""), path)
        }
        while pending:  # a file that has just been attached may have views on another one
            expanded = _with_definitions(reader, text)
            if not (used := [alias for alias in pending if _names_database(expanded, alias)]):
                return
            for alias in used:
                path = pending.pop(alias)
                if alias.lower() in present:
                    raise SourceError(
                        f"The view was made with {path} attached as {alias}, but {alias} is "
                        "now another database. "
                        + Message(
                            "Attach the original or, if the data has moved, point the views "
                            "at it with {RELOCATE}."
                        )
                    )
                _attach(reader, alias, path, wait, is_needed=_names_database(text, alias))


def _is_same_file(one: str, other: str) -> bool:
    try:
        return Path(one).samefile(other)
    except OSError:
        return one == other


def _with_definitions(reader: Engine, text: str) -> str:
    """Some SQL, followed by the definitions of all the SQL views and macros that it may use."""
    unused = set(reader.run(sql("sources/definitions")))
    while used := {row for row in unused if _has_identifier(text, row[0], r"(?!\w)")}:
        unused -= used
        text = " ".join([text, *(str(definition) for _, definition in used)])
    return text


def _names_database(text: str, alias: str) -> bool:
    return _has_identifier(text, alias, r'"?\s*\.')


def _has_identifier(text: str, identifier: str, followed_by: str) -> bool:
    pattern = rf"(?<!\w){re.escape(name(identifier)[1:-1])}{followed_by}"
    return re.search(pattern, text, re.IGNORECASE) is not None


def _attach(reader: Engine, alias: str, path: Path, wait: float, *, is_needed: bool) -> None:
    def attempt() -> None:
        with open_errors(path, wait):
            _beside(reader, f"ATTACH {literal(str(path))} AS {name(alias)} (READ_ONLY)")

    if path.is_file():
        retry_while_locked(attempt, wait)
        reader.afterwards.callback(_detach, reader, alias)
    elif is_needed:
        raise SourceError(
            f"There is no DuckDB file at {path}, which was attached as {alias}. "
            + Message("If it has moved, point the views at it with {RELOCATE}.")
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
            retry_while_locked(partial(_run_once, engine, text, number), self.wait)


def hand_over(old: Engine, new: Engine) -> None:
    """Move the attached files and the search path from a database in memory to its successor."""
    with suppress(duckdb.Error):  # the old one is closed, or a file needs what only init has
        lookup, files = Lookup.of(old, old.own_database()), _files(old)
        old.run("RESET search_path")
        for alias, _, _ in files:
            _detach(old, alias)
        for alias, path, is_read_only in files:
            mode = "(READ_ONLY)" if is_read_only else ""
            new.run(f"ATTACH {literal(path)} AS {name(alias)} {mode}")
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
    """Run a statement of init, unless another connection to the same database has done so."""
    try:
        engine.connection.execute(statement).fetchall()
    except duckdb.Error as error:
        cause = first_lines(error)
        if re.search("already (exists|attached)", cause) and _is_done(engine, statement, cause):
            return
        if not _WITHOUT_SECRETS.fullmatch(_LEADING_COMMENTS.sub("", statement, count=1)):
            cause = (
                f"{type(error).__name__}. DuckDB's message is left out, because it may quote a "
                "secret. To see it, run the statement in DuckDB."
            )
        kind = LockedError if is_locked(error) else StateError
        raise kind(f"Statement {number} of init failed: {cause}") from None


def _is_done(engine: Engine, statement: str, cause: str) -> bool:
    """An ATTACH is only done if the name that is taken stands for the same database."""
    return "attach" not in cause.lower() or any(
        f'"{alias}"' in cause and alias in statement and Path(path).name in statement
        for alias, path in engine.run(_DATABASES)
    )


def _files(engine: Engine) -> list[tuple[str, str, bool]]:
    return [row for row in engine.run(_FILES) if row[1] and Path(row[1]).is_file()]


def _detach(engine: Engine, alias: str) -> None:
    with suppress(duckdb.Error):  # a fatal error has closed the database
        _beside(engine, f"DETACH {name(alias)}")


def _beside(engine: Engine, statement: str) -> None:
    with engine.connection.cursor() as cursor:
        cursor.execute(statement)

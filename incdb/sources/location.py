"""Where rows are: a table, a SELECT, files, a data frame or a table of Spark's."""

import glob
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import duckdb

from incdb import paths
from incdb.engine.engine import Engine
from incdb.engine.failures import translated
from incdb.engine.sql import name, sql
from incdb.errors import MissingError, UsageError
from incdb.sources import files, syntax
from incdb.sources.text.csv_options import CsvOptions
from incdb.wording import alternatives

_SELECT = re.compile(r"(\s|\(|--.*\n|/\*(?s:.*?)\*/)*+(select|with|from)\b", re.IGNORECASE)
_PATH = re.compile(r"[/\\*]|\.(parquet|parq|pq|csv|tsv|dat|txt|gz|zst)$", re.IGNORECASE)


@dataclass(frozen=True)
class Location:
    kind: Literal["table", "select", "parquet", "csv", "frame", "spark", "state"]
    address: str
    """A quoted name, a SELECT, an absolute path or glob, or a frame's key in its `Warehouse`.

    A `state` table is one of incdb's own.
    """
    label: str
    """What messages call it."""
    csv: CsvOptions = field(default_factory=CsvOptions)

    @property
    def is_files(self) -> bool:
        return self.kind in files.SUFFIXES

    def stamps(self) -> files.Stamps | None:
        if not self.is_files:
            return None
        return files.stamps(self.address, "csv" if self.kind == "csv" else "parquet")


def locate_files(path: str | os.PathLike[str]) -> Location:
    if "://" in str(path):
        raise UsageError(f"Give remote files as a query: SELECT * FROM '{path}'")
    given = paths.checked(path, "A source")
    folder = Path.cwd() if given.exists() else Path(glob.escape(str(Path.cwd())))
    address = os.path.normpath(folder / given)
    return Location(files.format_of(address), address, address)


def locate_text(
    text: str, warehouse: Engine, elsewhere: Callable[[str], Location | None] | None = None
) -> Location:
    """Tell what a user's text stands for: a table, else a file, else a table `elsewhere`."""
    tables = warehouse.run(sql("sources/tables"))
    for *parts, is_stored, is_current in tables:
        if text.casefold() in _spellings(parts):
            table = name(*parts[1:]) if is_current else name(*parts)
            if is_stored:
                return Location("table", table, f"table {text!r}")
            return Location("select", f"SELECT * FROM {table}", repr(text))
    if _SELECT.match(text) and not os.path.exists(text):  # noqa: PTH110, a long text is no error
        select = syntax.anchored(_one_select(text, warehouse), warehouse)
        return Location("select", select, "the SELECT")
    if _PATH.search(text) or os.path.exists(text):  # noqa: PTH110
        return locate_files(text)
    if found := elsewhere and elsewhere(text):
        return found
    known = alternatives(text, (row[2] for row in tables if row[1] != "incdb"))
    raise MissingError(f"The database has no table {text!r}, nor is there such a file.{known}")


def _spellings(parts: list[str]) -> set[str]:
    database, schema, table = parts
    forms = [[schema, table], [database, schema, table]]
    if schema != "incdb":  # a view's answer must not hide the folder that it is named after
        forms += [[table], [database, table]]
    return {text.casefold() for form in forms for text in (".".join(form), name(*form))}


def _one_select(text: str, warehouse: Engine) -> str:
    syntax.require_unicode(text, "The SELECT")
    with translated(UsageError, "The source is not a valid SELECT"):
        statements = warehouse.connection.extract_statements(text)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise UsageError("A source must be one SELECT, and nothing else.")
    encoded = text.encode()
    ends = [at for at, _ in duckdb.tokenize(text) if encoded[at : at + 1] == b";"]
    return encoded[: ends[0]].decode() if ends else text

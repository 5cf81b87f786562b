"""CSV files, spreadsheets and JSON lines, which `incdb.sources.text` parses."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import duckdb

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, literal, name, rows_of
from incdb.errors import SourceError
from incdb.sources import row_filter
from incdb.sources.filesystem import Stamps
from incdb.sources.kind import Request
from incdb.sources.kinds.files import FileKind, FileRows
from incdb.sources.needs import Needs, folded
from incdb.sources.rows import FILE, Rows
from incdb.sources.text import basket_files, csv, footers, ids, jsonl, readings, xlsx
from incdb.sources.text.csv import Part, TextFile
from incdb.sources.text.decoding import decode


class Text(FileKind):
    name = "csv"
    suffixes: ClassVar[tuple[str, ...]] = (
        ".csv",
        ".tsv",
        ".txt",
        ".csv.gz",
        ".tsv.gz",
        ".csv.zst",
        ".dat",
        ".dat.gz",
    )
    is_text = True

    def open(self, request: Request) -> Rows:
        return _TextRows(request, self)

    def parse(self, reader: Engine, text: TextFile, needs: Needs) -> Part:
        decode(text, self.location.csv.encoding, needs)
        return _table(reader, text, self.location.csv.delimiter, needs)


class Workbook(Text):
    name = "xlsx"
    suffixes = (".xlsx", ".xlsm")

    def parse(self, reader: Engine, text: TextFile, needs: Needs) -> Part:
        xlsx.export(text, self.location.csv, needs)
        return _table(reader, text, ",", needs)


class JsonLines(Text):
    name = "jsonl"
    suffixes = tuple(f".{a}{b}" for a in ("jsonl", "ndjson", "json") for b in ("", ".gz", ".zst"))

    def parse(self, reader: Engine, text: TextFile, needs: Needs) -> Part:
        decode(text, self.location.csv.encoding, needs)
        return jsonl.read(reader, text, needs)


class _TextRows(FileRows):
    """The files' cells, united by column name, and typed where their values are used."""

    is_cheap = False

    def __init__(self, request: Request, kind: Text):
        super().__init__(request, kind)
        self._kind = kind
        self._held: dict[str, set[str]] = {}
        """The columns of each file, once they are parsed."""

    def _chosen(self, suffixes: tuple[str, ...]) -> Stamps:
        """Excel keeps a file `~$name.xlsx` beside a workbook that is open."""
        files = super()._chosen(suffixes)
        return {path: files[path] for path in files if not re.search(r"~\$.*\.xls.$", path)}

    @cached_property
    def relation(self) -> Sql:
        reader, label, needs = self.reader, self.location.label, self.needs
        table, has_commas = self._parsed()
        spellings = {folded(column): column for column in reader.columns(table)}
        if line := [spellings[folded(column)] for column in needs.line]:
            self.notes += footers.leave_out(reader, table, line)
            self.notes += ids.lookalikes(reader, table, line[1])
        if needs.are_baskets and not needs.are_literal:
            named = [spellings[folded(column)] for column in needs.ids]
            ids.check_digits(reader, table, named, label, needs.doubts)
        typed = readings.typed(
            reader, table, label, self.location.csv, needs, has_commas=has_commas
        )
        (self.notes if needs.is_item_info else self.doubts).extend(typed.doubts)
        return typed.relation

    def require_in_each_file(self, columns: Collection[str]) -> None:
        known = set(map(folded, self.columns))
        for column in (*columns, *row_filter.columns(self.needs.row_filter, self.reader)):
            for path, held in self._held.items():
                if folded(column) in known - held:
                    raise SourceError(
                        f"There is no column {column!r} in {path}, as in the other files."
                    )

    def _parsed(self) -> tuple[Sql, bool]:
        """A table of the cells, and whether commas were between all of them."""
        with TemporaryDirectory(prefix="incdb-") as folder:
            texts = [
                TextFile(path, local, Path(folder) / f"{number}.txt", self.partitions(path))
                for number, (path, local) in enumerate(self.local(self.files).items())
            ]
            with _named_as(texts):
                parts = [self._kind.parse(self.reader, text, self.needs) for text in texts]
                selects = list(map(_with_folders, parts, texts))
                united = join((f"({select})" for select in selects), " UNION ALL BY NAME ")
                table = self.reader.make("text", Statement(united))
        for text, part in zip(texts, parts, strict=True):
            self._held[text.path] = set(map(folded, [*part.columns, *text.partitions]))
        return table, all(part.delimiter == "," for part in parts)


def _table(reader: Engine, text: TextFile, delimiter: str | None, needs: Needs) -> Part:
    if needs.slots:
        return basket_files.read(reader, text, delimiter, needs)
    return csv.read(text, delimiter, needs)


def _with_folders(part: Part, text: TextFile) -> Statement:
    """Add the file's path, and the columns that its Hive-style folders give it."""
    own = set(map(folded, part.columns))
    constants = [
        f"{'NULL::VARCHAR' if value is None else literal(value)} AS {name(column)}"
        for column, value in text.partitions.items()
        if folded(column) not in own
    ]
    return rows_of(part.rows, columns=join(["*", *constants, f"{literal(text.path)} AS {FILE}"]))


@contextmanager
def _named_as(texts: list[TextFile]) -> Iterator[None]:
    """DuckDB names the copy that it could not parse, and options that are not incdb's."""
    try:
        yield
    except duckdb.InvalidInputException as error:
        told = str(error)
        text = next((text for text in texts if str(text.copy) in told), None)
        if text is None:
            raise
        said = told.replace(str(text.copy), text.path).partition("Possible")[0].strip().splitlines()
        cause = " ".join(line[:300] for line in dict.fromkeys([*said[:2], *said[-1:]]))
        advice = "; a cell that holds the delimiter or a quote must be in quotes" * ("CSV" in told)
        raise SourceError(
            f"Cannot read {text.path}: {cause.rstrip('. ')}. Correct that line{advice}."
        ) from error

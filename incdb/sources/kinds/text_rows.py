"""The rows of some text files: their cells, united by column name, with inferred types.

A refresh parses only the files that are new or changed. The memo of the previous reading tells
whether those get the same columns and types on their own as they would among all the files
(`inference` explains how). If they do not, all the files are parsed.
"""

import json
import re
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from incdb.engine import transit
from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, literal, name, rows_of, sql
from incdb.errors import SourceError
from incdb.messages import Message
from incdb.sources import row_filter
from incdb.sources.files.filesystem import Stamps, digest
from incdb.sources.kept_text import KeptText, TextCells
from incdb.sources.kind import Request
from incdb.sources.kinds.files import FileKind, FileRows
from incdb.sources.needs import Needs, folded
from incdb.sources.rows import FILE, Rows
from incdb.sources.text import footers, ids
from incdb.sources.text.inference import Inferred, Witnesses, infer
from incdb.sources.text.text_file import FILE_NUMBER, TextBatch, TextFile


class TextKind(FileKind):
    is_text = True

    def open(self, request: Request) -> Rows:
        return TextRows(request, self)

    @abstractmethod
    def parse(self, reader: Engine, files: Sequence[TextFile], needs: Needs) -> Iterable[TextBatch]:
        """The files' rows, with every cell as text."""

    def needs_of_parsing(self, needs: Needs) -> Needs:
        """`needs` without the column names that `TextCells.serves` checks instead."""
        return needs if needs.basket_lines else replace(needs, ids=(), value=None)

    def guarded(self, reader: Engine, table: Sql, needs: Needs) -> Sql:
        """The parsed rows, in which reading a cell whose value is unknown raises an error."""
        return table


@dataclass(frozen=True)
class _Parsed:
    cells: TextCells
    inferred: Inferred
    signature: str
    """A digest of all that decides the columns and their types."""


class TextRows(FileRows):
    is_cheap = False
    infers_types = True

    def __init__(self, request: Request, kind: TextKind):
        super().__init__(request, kind)
        self._kind, self._memo = kind, json.loads(request.memo or "{}")
        self._kept = request.kept_text if request.needs.are_baskets else KeptText()

    def _data_files(self, suffixes: tuple[str, ...]) -> Stamps:
        """Excel keeps a lock file called `~$name.xlsx` beside a workbook that is open."""
        files = super()._data_files(suffixes)
        return {path: files[path] for path in files if not re.search(r"~\$.*\.xls.$", path)}

    @property
    def relation(self) -> Sql:
        return self._all.inferred.relation

    @cached_property
    def columns(self) -> dict[str, str]:
        columns = self.reader.columns(self._new.inferred.relation)
        return {column: kind for column, kind in columns.items() if column != FILE}

    @property
    def conversions(self) -> str:
        return digest(repr(sorted(self._new.inferred.conversions.items())))

    @property
    def memo(self) -> str:
        signature, witnesses = self._new.signature, self._new.inferred.witnesses
        return json.dumps({"files": self.files, "signature": signature, "witnesses": witnesses})

    def of_files(self, paths: list[str]) -> Sql:
        parsed = self._new if self._new.cells.columns.keys() >= set(paths) else self._all
        rows = parsed.inferred.relation
        if len(paths) == len(parsed.cells.columns):
            return rows
        return rows_of(rows, f"{FILE} IN ({join(map(literal, paths))})" if paths else "false")

    def sample(self, size: int) -> Sql:
        return sql("sources/sample", rows=self._new.inferred.relation, size=size)

    def require_in_each_file(self, columns: Collection[str]) -> None:
        """A nested JSON key is listed only if the user refers to it, so every file must have it."""
        by_file = self._new.cells.columns
        examples = {frozenset(each): path for path, each in reversed(by_file.items())}
        if len(examples) == 1:
            return
        present = {path: set(map(folded, each)) for each, path in examples.items()}
        known = {folded(column): column for each in examples for column in each}
        nested = sorted(known[c] for c in known.keys() - map(folded, self._new.cells.types))
        for column in (*columns, *row_filter.columns(self.needs.row_filter, self.reader), *nested):
            for path in sorted(present) if folded(column) in known else ():
                if folded(column) not in present[path]:
                    raise SourceError(
                        f"There is no column {column!r} in {path}, as in the other files."
                    )

    @cached_property
    def _new(self) -> _Parsed:
        """The new and changed files if they can be read alone, or else all the files."""
        seen = self._memo.get("files", {})
        unchanged = {path for path, stamp in self.files.items() if seen.get(path) == stamp}
        paths = [path for path in self.files if path not in unchanged] or [max(self.files)]
        if len(paths) == len(self.files):
            return self._all
        witnesses = {
            column: {value: path for value, path in values.items() if path in unchanged}
            for column, values in self._memo["witnesses"].items()
        }
        cells = self._read(paths)
        with suppress(SourceError):  # the other files may settle what is ambiguous in these
            parsed = self._infer(cells, witnesses)
            if parsed.signature == self._memo["signature"]:
                return self._with_notes(parsed)
        return self._all

    @cached_property
    def _all(self) -> _Parsed:
        return self._with_notes(self._infer(self._read(list(self.files)), {}))

    def _with_notes(self, parsed: _Parsed) -> _Parsed:
        self.notes += parsed.cells.notes
        problems = self.notes if self.needs.is_item_info else self.type_problems
        problems += parsed.inferred.problems
        return parsed

    def _infer(self, cells: TextCells, witnesses: Mapping[str, Witnesses]) -> _Parsed:
        location, needs, commas = self.location, self.needs, cells.has_commas
        about = location.label, location.csv, needs
        inferred = infer(self.reader, cells.rows, *about, has_commas=commas, witnesses=witnesses)
        used = [(column, kind) for column, kind in cells.types.items() if needs.is_read(column)]
        decided_by = duckdb.__version__, used, commas, inferred.answers, inferred.conversions
        return _Parsed(cells, inferred, digest(repr(decided_by)))

    def _read(self, paths: list[str]) -> TextCells:
        cells, needs = self._kept_cells(paths) or self._parse(paths), self.needs
        if needs.ids and needs.are_baskets and not needs.are_literal:
            spellings = {folded(column): column for column in cells.types}
            columns = [spellings[folded(column)] for column in needs.ids]
            ids.report_rounded_ids(self.reader, cells.rows, columns, needs.ambiguities)
        return replace(cells, rows=self._kind.guarded(self.reader, cells.rows, needs))

    def _kept_cells(self, paths: list[str]) -> TextCells | None:
        """The cells that were parsed when the source was described, if they still serve."""
        cells = self._kept.find(self.reader, self._key(paths, self.needs))
        if cells and cells.serves(set(map(folded, self.needs.named))):
            return cells
        self._kept.release()
        return None

    def _keep(self, paths: list[str], cells: TextCells) -> None:
        """Keep the cells. Their key includes the adopted options, as later queries' needs will."""
        adopted = self.needs.ambiguities.adopted
        is_own = self.reader.connection is self.engine.connection
        if is_own and adopted.keys() <= {"header", "only_sheet"}:
            self._kept.keep(self.engine, self._key(paths, replace(self.needs, **adopted)), cells)

    def _key(self, paths: list[str], needs: Needs) -> object:
        stamps = [(path, self.files[path]) for path in paths]
        return self.location, stamps, self._kind.needs_of_parsing(needs)

    def _parse(self, paths: list[str]) -> TextCells:
        reader, needs = self.reader.as_user(in_order=True), self.needs
        with TemporaryDirectory(prefix="incdb-") as folder:
            files = [
                TextFile(number, path, local, Path(folder, f"{number}.txt"), self.partitions(path))
                for number, (path, local) in enumerate(self.local(paths).items(), 1)
            ]
            with _naming_the_file(files, needs):
                batches = list(self._kind.parse(reader, files, needs))
                own = {path: each for batch in batches for path, each in batch.columns.items()}
                table = reader.make("text", *_united(batches, files, own))
        reader, notes = self.reader, []
        types = reader.columns(table)
        spellings = {folded(column): column for column in types}
        if line := [spellings[folded(column)] for column in needs.line]:
            notes += footers.remove(reader, table, types, line)
            notes += ids.lookalike_notes(reader, table, line[1], types[line[1]])
        columns = {file.path: [*own[file.path], *file.partitions] for file in files}
        has_commas = all(batch.delimiter == "," for batch in batches)
        cells = TextCells(table, types, columns, has_commas, notes, set(map(folded, needs.named)))
        if needs.are_baskets and needs.ambiguities.is_describing:
            self._keep(paths, cells)
        return cells


def _united(
    batches: list[TextBatch], files: list[TextFile], own: Mapping[str, Collection[str]]
) -> tuple[Statement, Mapping[str, object]]:
    """A SELECT of all the rows, with `FILE` and the columns of Hive-style folders; and its values.

    `own` has the columns that each file has itself, which take precedence over its folders'.
    """
    from_folders: dict[str, tuple[str, list[str | None]]] = {}
    for file in files:
        for column, value in file.partitions.items():
            if folded(column) not in map(folded, own[file.path]):
                if folded(column) not in from_folders:
                    from_folders[folded(column)] = column, [None] * len(files)
                from_folders[folded(column)][1][file.number - 1] = value
    added = dict([*from_folders.values(), (FILE, [file.path for file in files])])
    filled = join(
        f"coalesce({name(column)}, ($by_file{n}::VARCHAR[])[{FILE_NUMBER}]) AS {name(column)}"
        for n, column in enumerate(added)
    )
    selects = [*(batch.rows for batch in batches), transit.empty(dict.fromkeys(added, "VARCHAR"))]
    united = join((f"({select})" for select in selects), " UNION ALL BY NAME ")
    values = {f"by_file{n}": by_file for n, by_file in enumerate(added.values())}
    return sql("sources/text:united", batches=united, filled=filled), values


@contextmanager
def _naming_the_file(files: list[TextFile], needs: Needs) -> Iterator[None]:
    """Reword DuckDB's parsing errors, which name the temporary copy and DuckDB's own options."""
    try:
        yield
    except duckdb.InvalidInputException as error:
        message = str(error)
        file = next((file for file in files if str(file.copy) in message), None)
        if file is None:
            raise
        lines = message.replace(str(file.copy), file.path).partition("Possible")[0].strip()
        kept = dict.fromkeys([*lines.splitlines()[:2], lines.splitlines()[-1]])
        cause, advice = " ".join(line[:300] for line in kept).rstrip(". "), "Correct that line"
        if "CSV" in message:
            advice += "; a cell that holds the delimiter or a quote must be in quotes"
        if "quote" in cause:
            advice += Message(
                ". If quotes are ordinary text in this file, read it with {quote}", quote=""
            )
            if needs.is_item_info:
                advice += Message(", which for {item_info} is {}", needs.option("quote", ""))
        raise SourceError(f"Cannot read {file.path}: {cause}. " + advice + ".") from error

"""Read Parquet files as one relation, united by column name, without changing any value.

A file's rows depend only on the file and on the union of all files' columns, so any file can be
read without the others: by a refresh, or by one of Spark's tasks.
"""

import glob
import re
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt

from incdb.engine import transit
from incdb.engine.engine import Engine
from incdb.engine.failures import translated
from incdb.engine.sql import NULL, Sql, Statement, join, literal, name, rows_of, sql, union
from incdb.errors import SourceError
from incdb.messages import Message
from incdb.sources import row_filter
from incdb.sources.files.filesystem import Stamps, size_of
from incdb.sources.files.listing import PartitionValues
from incdb.sources.rows import FILE, Rows
from incdb.sources.types import ZONED, holds

Columns = dict[str, str]
"""Each column's type, by name."""
Fetch = Callable[[Engine], dict[str, str]]
"""Returns, for each of some files, the path from which a Spark task's engine can read it."""

_SAMPLED_BYTES, _SAMPLED_FILES = 1_000_000, 100
_FILES_PER_SCAN = 200
"""Scans are kept small because DuckDB copies a scan's lists of constants for each file."""
_AMBIGUOUS_CASTS = {"VARCHAR": r"FLOAT|DOUBLE|DECIMAL.*|TIME.*", ZONED: r"DATE|TIMESTAMP(_\w+)?"}
"""By target type, the types with no single right cast to it: 7.0 could be "7" or "7.0"."""


@dataclass(frozen=True)
class DataFile:
    path: str
    columns: Columns
    """The columns that it stores, and its partition columns."""
    partition: PartitionValues


@dataclass(frozen=True)
class Schema:
    """The union of the columns of some files."""

    columns: Columns
    mixed: dict[str, dict[str, str]]
    """For each column whose type differs between the files, a file that has each type."""

    @staticmethod
    def of(files: Iterable[DataFile], engine: Engine) -> "Schema":
        spellings, types = dict[str, str](), defaultdict[str, dict[str, str]](dict)
        for file in files:
            for column, kind in file.columns.items():
                types[spellings.setdefault(column.lower(), column)].setdefault(kind, file.path)
        columns = {column: _common(list(kinds), engine) for column, kinds in types.items()}
        mixed = {column: kinds for column, kinds in types.items() if len(kinds) > 1}
        return Schema(columns, mixed)

    def require(
        self, file: DataFile, columns: Collection[str], condition: str | None, engine: Engine
    ) -> None:
        """Fail if a file lacks one of the columns, or a column or field that a condition reads."""
        own = {column.lower(): kind for column, kind in file.columns.items()}
        lacking = {column.lower() for column in self.columns} - own.keys()
        structs = {c: own[c.lower()] for c in self.mixed if "STRUCT(" in own.get(c.lower(), "")}
        if not (lacking or structs):
            return
        for column in (*columns, *row_filter.columns(condition, engine)):
            if column.lower() in lacking or _lacks_field(own, column.lower()):
                raise SourceError(
                    f"There is no column {column!r} in {file.path}, as in the other files."
                )
        if condition:
            kept = {c: kind for c, kind in self.columns.items() if c.lower() in own}
            row = transit.nulls(kept | structs)
            engine.columns(rows_of(transit.nulls(self.columns), row_filter.condition(condition)))
            with translated(SourceError, Message("{row_filter} cannot read {}", file.path)):
                engine.columns(rows_of(row, row_filter.condition(condition)))

    def select(
        self, files: Sequence[DataFile], local: Mapping[str, str], within: range | None = None
    ) -> Statement:
        """The rows of files that lie at these `local` paths, with `FILE`.

        `within` limits each file to a range of its rows.
        """
        united = {column.lower(): kind for column, kind in self.columns.items()}
        groups = defaultdict(list)
        for file in files:
            odd = [(c, kind) for c, kind in file.columns.items() if united.get(c.lower()) != kind]
            hides_index = "file_index" in map(str.lower, file.columns)
            groups[*odd, *file.partition, hides_index and file.path].append(file)
        if not groups:
            return transit.empty({**self.columns, FILE: "VARCHAR"})
        size = max(_FILES_PER_SCAN, 2 * isqrt(len(files)))
        scans = (
            alike[n : n + size] for alike in groups.values() for n in range(0, len(alike), size)
        )
        return union(self._select_alike(some, local, within) for some in scans)

    def _select_alike(
        self, files: list[DataFile], local: Mapping[str, str], within: range | None
    ) -> Statement:
        """One scan of files that have the same partition columns, and agree on column types."""
        found = {c.lower(): (c, kind) for file in files for c, kind in file.columns.items()}
        path, values = _by_file([file.path for file in files]), []
        for column, united in self.columns.items():
            own, kind = found.get(column.lower(), (None, united))
            value = NULL if own is None else name(own)
            if own in files[0].partition:
                value = Sql(f"{_by_file([file.partition[own] for file in files])}::{kind}")
            values.append(f"{self._widened(value, column, kind, path)} AS {name(column)}")
        differ = any(file.columns != files[0].columns or file.partition for file in files[1:])
        return sql(
            "sources/parquet:scan",
            columns=join(values),
            path=path,
            files=read((local[file.path] for file in files), by_name=differ),
            start=within.start if within else None,
            stop=within.stop if within else None,
        )

    def _widened(self, value: Sql, column: str, kind: str, path: Sql) -> str:
        """SQL that casts a value to the united type, and fails if that would change it."""
        united = self.columns[column]
        if holds(united, kind) or column not in self.mixed:
            return f"{value}::{united}"
        cast = f"TRY_CAST({value} AS {united})"
        is_same = f"TRY_CAST({cast} AS {kind}) IS NOT DISTINCT FROM {value}"
        if re.fullmatch(_AMBIGUOUS_CASTS.get(united.rstrip("[]"), ""), kind.rstrip("[]")):
            is_same = f"{value} IS NULL"
        others = self.mixed[column].keys() - {kind}
        other = united if united in others else min(others)
        message = [
            literal(f"Column {column!r} is {kind} in "),
            path,
            literal(f" and {other} in {self.mixed[column][other]}, and the value "),
            f"{value}::VARCHAR",
            literal(" has no exact counterpart there. Write the files with one type."),
        ]
        return f"CASE WHEN {is_same} THEN {cast} ELSE error(concat({join(message)})) END"


class ScanRows(Rows):
    """The rows of a source whose data is in Parquet files."""

    files: Stamps
    can_split_files = False
    """Whether a range of a file's rows can be read without the rest."""

    @property
    @abstractmethod
    def schema(self) -> Schema: ...

    @abstractmethod
    def data_file(self, path: str) -> DataFile: ...

    @abstractmethod
    def local(self, paths: Iterable[str]) -> dict[str, str]:
        """A local path for each of these files, which is valid while the rows are open."""

    @property
    @abstractmethod
    def new_files(self) -> list[str]:
        """The files that the previous reading, according to its memo, did not see."""

    @abstractmethod
    def row_counts(self, paths: list[str]) -> dict[str, int]:
        """Exact if the files `can_split_files`."""

    @abstractmethod
    def fetch(self, paths: list[str]) -> Fetch: ...

    @property
    def has_row_numbers(self) -> bool:
        """Whether `Schema.select` can take a range. A user's column may hide DuckDB's numbers."""
        return self.can_split_files and "file_row_number" not in map(str.lower, self.columns)

    @property
    def first_files(self) -> list[str]:
        """About the first megabyte of the new files. An earlier reading checked the others."""
        paths, held = list[str](), 0
        for path in self.new_files:
            if held < _SAMPLED_BYTES and len(paths) < _SAMPLED_FILES:
                paths.append(path)
                held += size_of(self.files[path])
        return paths

    def sample(self, size: int) -> Sql:
        return sql("sources/sample", rows=self.of_files(self.first_files), size=size)

    def sample_each(self, paths: list[str], size: int) -> Sql:
        if not self.has_row_numbers:
            return self.of_files(paths)
        files = list(map(self.data_file, paths))
        return self.schema.select(files, self.local(paths), range(size))

    @cached_property
    def relation(self) -> Sql:
        return self.of_files(list(self.files))

    @cached_property
    def columns(self) -> Columns:
        return dict(self.schema.columns)

    def of_files(self, paths: list[str]) -> Sql:
        return self.schema.select(list(map(self.data_file, paths)), self.local(paths))


def read(paths: Iterable[str], *, by_name: bool = False) -> Sql:
    """SQL that scans the files, without taking columns from their folders' names."""
    return Sql(
        f"read_parquet({patterns(paths)}, hive_partitioning = false, union_by_name = {by_name})"
    )


def patterns(paths: Iterable[str]) -> Sql:
    """A SQL list of the paths, escaped because DuckDB treats each one as a glob."""
    return literal([glob.escape(path) for path in paths])


def _lacks_field(columns: Columns, path: str) -> bool:
    """Whether a `path` such as `lines.sku` leads into a struct that has no such field."""
    column, *fields = path.split(".")
    kind = "" if path in columns else columns.get(column, "").lower()
    is_held = (re.search(rf'(\(|, )"?{re.escape(field)}"? ', kind) for field in fields)
    return "struct(" in kind and not all(is_held)


def _common(kinds: list[str], engine: Engine) -> str:
    """DuckDB's common type for `kinds`, but DOUBLE in place of a FLOAT that would lose digits."""
    if len(kinds) == 1:
        return kinds[0]
    common = engine.columns(union(transit.nulls({"value": kind}) for kind in sorted(kinds)))
    is_all_float = all(kind.startswith(("FLOAT", '"NULL"')) for kind in kinds)
    return common["value"] if is_all_float else re.sub("^FLOAT", "DOUBLE", common["value"])


def _by_file(values: Sequence[str | None]) -> Sql:
    """A constant for each file of a scan. DuckDB skips the files that a filter on it rules out."""
    texts = ["NULL::VARCHAR" if value is None else literal(value) for value in values]
    return Sql(texts[0] if len(set(texts)) == 1 else f"[{join(texts)}][file_index::BIGINT + 1]")

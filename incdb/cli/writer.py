"""Rows to a file, in each format."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from duckdb import DuckDBPyRelation, connect
from duckdb.sqltypes import DuckDBPyType
from rich.console import Console, RenderableType
from rich.text import Text

from incdb.analysis import display
from incdb.cli.options import Format
from incdb.cli.table import table_of
from incdb.cli.terminal import note, printable
from incdb.engine import export
from incdb.engine.failures import translated
from incdb.engine.sql import literal, name

if TYPE_CHECKING:
    from incdb.api.result import Tabular


@dataclass(frozen=True)
class Writer:
    path: Path
    format: Format
    is_coloured: bool
    is_flat: bool = False

    def result(self, tabular: "Tabular") -> None:
        result = tabular.result()
        note(*result.notes)
        question = result.question if self.format in (Format.TABLE, Format.XLSX) else {}
        result.read(lambda rows: self.rows(rows, result.heading(), question))

    def rows(
        self,
        rows: DuckDBPyRelation,
        heading: str | None = None,
        question: dict[str, str] | None = None,
    ) -> None:
        question = question or {}
        with translated(doing="Cannot write the output"):
            rows = export.flat(rows) if self.is_flat else rows
            match self.format:
                case Format.TABLE:
                    self._render(table_of(rows, heading, display.lines(question)))
                case Format.CSV:
                    export.write_csv(rows, self.path)
                case Format.XLSX:
                    export.write_xlsx(rows, self.path, question.items())
                case Format.JSON:
                    self._write_json(rows)
                case Format.PARQUET:
                    rows.write_parquet(str(self.path))

    def records(self, columns: dict[str, str], records: list[dict[str, object]]) -> None:
        """Write a few rows that were made in Python, given their columns' SQL types."""
        rows, types = literal(json.dumps(records, default=str)), literal(json.dumps([columns]))
        with connect() as scratch:
            self.rows(scratch.sql(f"SELECT unnest(from_json({rows}, {types}), max_depth := 2)"))

    def text(self, text: str) -> None:
        self._render(Text(printable(text)), soft_wrap=True)

    def _render(self, content: RenderableType, *, soft_wrap: bool = False) -> None:
        with self.path.open("w", encoding="utf-8") as file:
            Console(file=file, force_terminal=self.is_coloured).print(content, soft_wrap=soft_wrap)

    def _write_json(self, rows: DuckDBPyRelation) -> None:
        cells = map(_for_json, rows.columns, rows.types)
        named = (f"{cell} AS {name(c)}" for cell, c in zip(cells, rows.columns, strict=True))
        copy = f"COPY output TO {literal(str(self.path))} (FORMAT json, ARRAY true)"
        rows.project(", ".join(named)).query("output", copy)


def _for_json(column: str, kind: DuckDBPyType) -> str:
    """JSON has no infinity."""
    if str(kind) in ("DOUBLE", "FLOAT"):
        return f"if(isfinite({name(column)}), {name(column)}, NULL)"
    if str(kind) in ("DOUBLE[]", "FLOAT[]"):
        return f"list_transform({name(column)}, lambda x: if(isfinite(x), x, NULL))"
    return name(column)

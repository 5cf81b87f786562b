"""CSV files, workbooks and JSON lines, which `incdb.sources.text` parses."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql
from incdb.sources.csv_options import CsvOptions
from incdb.sources.kinds.text_rows import TextKind
from incdb.sources.needs import Needs
from incdb.sources.text import basket_files, csv, formulas, jsonl, xlsx
from incdb.sources.text.decoding import decode
from incdb.sources.text.text_file import TextBatch, TextFile


class Text(TextKind):
    name = "csv"
    suffixes = (
        *(".csv", ".tsv", ".txt", ".dat"),
        *(".csv.gz", ".tsv.gz", ".dat.gz", ".csv.zst"),
    )

    def parse(self, reader: Engine, files: Sequence[TextFile], needs: Needs) -> Iterable[TextBatch]:
        for file in files:
            decode(file, self.location.csv.encoding, needs)
        return _read_csv(reader, files, self.location.csv, needs)


class Workbook(TextKind):
    name = "xlsx"
    suffixes = (".xlsx", ".xlsm")

    def parse(self, reader: Engine, files: Sequence[TextFile], needs: Needs) -> Iterable[TextBatch]:
        for file in files:
            xlsx.export(file, self.location.csv, needs)
        options = replace(self.location.csv, delimiter=",", quote=None)
        return _read_csv(reader, files, options, needs)

    def guarded(self, reader: Engine, table: Sql, needs: Needs) -> Sql:
        return formulas.guarded(reader, table, needs)


class JsonLines(TextKind):
    name = "jsonl"
    suffixes = tuple(f".{a}{b}" for a in ("jsonl", "ndjson", "json") for b in ("", ".gz", ".zst"))

    def parse(self, reader: Engine, files: Sequence[TextFile], needs: Needs) -> Iterable[TextBatch]:
        for file in files:
            decode(file, self.location.csv.encoding, needs)
        return [jsonl.read(reader, files, needs)]

    def needs_of_parsing(self, needs: Needs) -> Needs:
        """How a nested value is read depends on its role."""
        return needs


def _read_csv(
    reader: Engine, files: Sequence[TextFile], options: CsvOptions, needs: Needs
) -> Iterable[TextBatch]:
    if needs.basket_lines:
        return basket_files.read(reader, files, options, needs)
    return csv.read(files, options, needs)

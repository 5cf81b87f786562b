"""Text files and spreadsheets, which `incdb.sources.text` parses."""

from functools import cached_property

from incdb.engine.sql import Sql
from incdb.sources.files import FileKind, FileRows
from incdb.sources.kind import Request
from incdb.sources.needs import folded
from incdb.sources.rows import Rows
from incdb.sources.text import csv, footers, lookalikes, readings


class Text(FileKind):
    name = "csv"
    suffixes = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".csv.zst", ".dat", ".dat.gz")
    is_text = True

    def open(self, request: Request) -> Rows:
        return TextRows(request, self)


class TextRows(FileRows):
    is_cheap = False

    @cached_property
    def relation(self) -> Sql:
        reader, options, needs = self.reader, self.location.csv, self.needs
        paths = {path: self.partitions(path) for path in self.local(self.files)}
        parsed = csv.load(reader, paths, options, needs)
        table = parsed.rows
        if needs.line:
            spellings = {folded(column): column for column in reader.columns(table)}
            line = [spellings[folded(column)] for column in needs.line]
            self.notes += footers.leave_out(reader, table, line)
            self.notes += lookalikes.notes(reader, table, line[1])
        typed = readings.typed(reader, parsed, self.location.label, options, needs)
        (self.notes if needs.is_item_info else self.doubts).extend(typed.doubts)
        return typed.relation

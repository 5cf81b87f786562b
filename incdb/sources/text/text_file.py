"""The files that the text readers are given, and the batches of rows that they return."""

import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from incdb.engine.sql import Slot, Sql, literal
from incdb.sources.needs import Needs, folded

LINES_SEARCHED = 100
"""A header must be within this many lines of the start of its file."""
FILE_NUMBER = "incdb_file_number"
"""The column of a batch that holds the `TextFile.number` of each row."""

_FILES_PER_SCAN = 500


@dataclass(frozen=True)
class TextFile:
    number: int
    """Its position among the files that are parsed together, counted from 1."""
    path: str
    """Its address, as messages show it."""
    local: str
    """A local path from which the original can be read."""
    copy: Path
    """A temporary UTF-8 copy, which the readers may change."""
    partitions: dict[str, str | None]
    """The values of its Hive-style folders, by column."""

    def required_columns(self, needs: Needs) -> list[str]:
        """The columns that the user named, except those that the file's folders supply."""
        return [c for c in needs.named if folded(c) not in map(folded, self.partitions)]

    def head(self, lines: int = LINES_SEARCHED) -> list[str]:
        with self.copy.open(encoding="utf-8") as text:
            return list(islice(text, lines))

    def blank_out(self, lines: int) -> None:
        """Empty the first lines without removing them, so that errors have true line numbers."""
        whole = self.copy.rename(self.copy.with_suffix(".whole"))
        with whole.open("rb") as text, self.copy.open("wb") as rest:
            rest.writelines(b"\n" for _ in islice(text, lines))
            shutil.copyfileobj(text, rest)
        whole.unlink()


@dataclass(frozen=True)
class TextBatch:
    """The rows of some files that one SELECT can read."""

    rows: Sql
    """Has the column `FILE_NUMBER`."""
    columns: Mapping[str, Collection[str]]
    """The columns that each file has, by its path. Nested JSON keys are listed as `a.b`."""
    delimiter: str = ","


def in_scans(files: Sequence[TextFile]) -> Iterator[Sequence[TextFile]]:
    """Split files into groups that are small enough for one scan to be planned quickly."""
    for start in range(0, len(files), _FILES_PER_SCAN):
        yield files[start : start + _FILES_PER_SCAN]


def scan_slots(files: Sequence[TextFile]) -> dict[str, Slot]:
    """The slots `paths` and `numbers` of the scans in sql/sources/text.sql."""
    return {"paths": literal([str(f.copy) for f in files]), "numbers": [f.number for f in files]}

"""Where rows are, as a view stores it."""

import glob
import os
from dataclasses import dataclass, field
from pathlib import Path

from incdb.sources.text.csv_options import CsvOptions


@dataclass(frozen=True)
class Location:
    kind: str
    """The `name` of a class in `incdb.sources.kinds`, which alone knows what `address` means."""
    address: str
    label: str
    """What messages call it."""
    csv: CsvOptions = field(default_factory=CsvOptions)


@dataclass(frozen=True)
class Move:
    """Data that has moved. `old` and `new` are paths, table names or SELECTs, as typed."""

    old: str
    new: str

    def path(self, path: str) -> str:
        """A path or a glob, moved if it is at or under `old`."""
        old, new = (os.path.expanduser(text) for text in (self.old, self.new))  # noqa: PTH111
        new = os.path.realpath(new)
        for folder in (os.path.abspath(old), os.path.realpath(old)):  # noqa: PTH100
            for was, now in [(folder, new), (glob.escape(folder), glob.escape(new))]:
                if Path(path).is_relative_to(was):
                    return str(now / Path(path).relative_to(was))
        return path

"""Where rows are, as a view stores it."""

import glob
import os
from dataclasses import dataclass, field
from pathlib import Path

from incdb.sources.files.access import checked, is_remote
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
        new = checked(new, "relocate") if is_remote(new) else os.path.realpath(new)
        folders = [old] if is_remote(old) else [os.path.abspath(old), os.path.realpath(old)]  # noqa: PTH100
        for folder in folders:
            for was, now in [(folder, new), (glob.escape(folder), glob.escape(new))]:
                if Path(path).is_relative_to(was):
                    below = Path(path).relative_to(was)
                    return "/".join([now, *below.parts]) if is_remote(now) else str(now / below)
        return path

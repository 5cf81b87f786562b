"""The location of a source, in the form that a view stores."""

import glob
import os
from dataclasses import dataclass, field
from pathlib import Path

from incdb.sources.csv_options import CsvOptions
from incdb.sources.files.access import checked, is_remote


@dataclass(frozen=True)
class Location:
    kind: str
    """The `name` of a class in `incdb.sources.kinds`, which defines what `address` means."""
    address: str
    label: str
    """The source's name in messages."""
    csv: CsvOptions = field(default_factory=CsvOptions)


@dataclass(frozen=True)
class Move:
    """The arguments of `relocate`: two paths, table names or SELECTs, as the user typed them."""

    old: str
    new: str

    def path(self, path: str) -> str:
        """The new path of a file or glob that is at or under `old`. Other paths are unchanged."""
        old, new = (os.path.expanduser(text) for text in (self.old, self.new))  # noqa: PTH111
        new = checked(new, "relocate") if is_remote(new) else os.path.realpath(new)
        folders = [old] if is_remote(old) else [os.path.abspath(old), os.path.realpath(old)]  # noqa: PTH100
        for folder in folders:
            for was, now in [(folder, new), (glob.escape(folder), glob.escape(new))]:
                if Path(path).is_relative_to(was):
                    below = Path(path).relative_to(was)
                    return "/".join([now, *below.parts]) if is_remote(now) else str(now / below)
        return path

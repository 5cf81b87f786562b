"""Listing the files that a path names, by one rule for files, folders and globs.

A folder means every file under it. Writers keep unfinished work under names that start with `.` or
`_`, so those are listed only if the address includes that character, as `sales/_*.csv` does.
"""

import fnmatch
import os
import re
from collections.abc import Iterable
from functools import cache, cached_property
from itertools import takewhile
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from incdb.errors import MissingError, SourceError
from incdb.sources.files import access, disk
from incdb.sources.files.access import Access
from incdb.sources.files.schemes import filesystem_of

PartitionValues = dict[str, str | None]
"""The columns that Hive-style folders, such as `store=7`, give a file."""

_PATH = re.compile(
    r"[/\\*]|\.(parquet|parq|pq|csv|tsv|dat|txt|gz|zst|xlsx?|jsonl?)$", re.IGNORECASE
)
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def address_of(source: object) -> str | None:
    """The user's source as an absolute path or glob, or None if it does not look like one."""
    if not isinstance(source, str | os.PathLike):
        return None
    if isinstance(source, str) and not (_PATH.search(source) or os.path.exists(source)):  # noqa: PTH110, Path.exists raises on long text
        return None
    if isinstance(source, str) and source.startswith("file://"):
        source = url2pathname(urlsplit(source).path)
    return (
        access.checked(str(source), "A source") if "://" in str(source) else disk.absolute(source)
    )


class Listing:
    """The files at an address, which is a `root` and the parts of any glob `pattern` below it."""

    def __init__(self, address: str, access: Access):
        self.address, self.fs = address, filesystem_of(address, access)
        self.root, self.pattern = self.fs.split(address)
        self.folders: dict[str, dict[str, bool] | None] = {}
        """The entries of each folder that `paths` has looked into."""
        self.hidden: list[str] = []
        """The files that `paths` has left out for their names."""
        self._found: list[str] = []
        self._partition = cache(self._partition_of)

    @cached_property
    def paths(self) -> list[str]:
        if not self.pattern and self.fs.is_file(self.root):
            self._found.append(self.root)
        else:
            self._match(self.root, self.pattern)
        return sorted(set(self._found))

    def name(self, path: str) -> str:
        return path.rpartition(self.fs.separator)[2]

    def partition(self, path: str) -> PartitionValues:
        """A file's partition values, from the folders below the root."""
        return self._partition(path.rpartition(self.fs.separator)[0])

    def own_partition(self) -> PartitionValues:
        """The partition values of a root that is itself a partition, such as `sales/year=2024`."""
        parts = self.root.split(self.fs.separator)
        folders = parts[:-1] if self.paths == [self.root] else parts
        return _partition(reversed(list(takewhile(lambda part: "=" in part, folders[::-1]))))

    def nothing_to_read(self) -> SourceError:
        if self.folders.get(self.address) is not None:
            return MissingError(f"There are no Parquet or CSV files in the folder {self.address}.")
        if self.paths:
            return SourceError(
                f"{self.address} is named neither like Parquet (.parquet) nor like CSV (.csv), "
                "a workbook (.xlsx) or JSON lines (.jsonl)."
            )
        return MissingError(f"There is no file or folder at {self.address}.")

    def _partition_of(self, folder: str) -> PartitionValues:
        return _partition(folder[len(self.root) :].split(self.fs.separator))

    def _match(self, folder: str, pattern: list[str]) -> None:
        if folder not in self.folders:
            self.folders[folder] = self.fs.entries(folder)
        entries = self.folders[folder] or {}
        prefix = folder if os.path.dirname(folder) == folder else folder + self.fs.separator  # noqa: PTH120
        part, rest = pattern[0] if pattern else "*", pattern[1:]
        if part == "**" and rest:
            self._match(folder, rest)
            rest = pattern
        for name in entries if part in ("*", "**") else fnmatch.filter(entries, part):
            is_hidden = name[:1] in "._" and name[:1] not in ("", part[:1])
            if entries[name]:
                if not is_hidden or (name[0] == "_" and "=" in name):
                    self._match(prefix + name, rest)
            elif not rest:
                (self.hidden if is_hidden else self._found).append(prefix + name)


def _partition(folders: Iterable[str]) -> PartitionValues:
    pairs = (folder.split("=") for folder in folders if folder.count("=") == 1)
    return {unquote(k): None if v == _HIVE_NULL else unquote(v) for k, v in pairs if k}

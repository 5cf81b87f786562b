"""Which files a path stands for. Files, folders and globs follow one rule.

A folder stands for all that is in it. Names that start with `.` or `_` are where writers keep
their unfinished work, so they count only if the address spells out that first character.
"""

import fnmatch
import os
import re
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from urllib.parse import unquote

from incdb.errors import MissingError, SourceError, UsageError
from incdb.sources import disk
from incdb.sources.store import Store

Partition = dict[str, str | None]
"""The columns that Hive-style folders, such as `store=7`, give a file."""

_PATH = re.compile(
    r"[/\\*]|\.(parquet|parq|pq|csv|tsv|dat|txt|gz|zst|xlsx?|jsonl?)$", re.IGNORECASE
)
_NO_VALUE = ("", "NULL", "__HIVE_DEFAULT_PARTITION__")


def address_of(source: object) -> str | None:
    """What a user gave, as an absolute path or glob. None if it does not look like one."""
    if not isinstance(source, str | os.PathLike):
        return None
    if isinstance(source, str) and not (_PATH.search(source) or os.path.exists(source)):  # noqa: PTH110, a long text is no error
        return None
    if "://" in str(source):
        raise UsageError(f"Give remote files as a query: SELECT * FROM '{source}'")
    return disk.absolute(source)


class Listing:
    """The `paths` of the files at an address, in order."""

    def __init__(self, address: str):
        self.address = address
        self.store: Store = disk.Disk()
        self.folders: dict[str, dict[str, bool] | None] = {}
        """The entries of each folder that was looked into."""
        self.hidden: list[str] = []
        """The files that were left out for their names."""
        self.root, pattern = self.store.split(address)
        self._found: set[str] = set()
        self._partition = cache(self._partition_of)
        if not pattern and self.store.is_file(self.root):
            self._found.add(self.root)
        else:
            self._match(self.root, pattern)
        self.paths = sorted(self._found)

    def name(self, path: str) -> str:
        return path.rpartition(self.store.separator)[2]

    def partition(self, path: str) -> Partition:
        """Only the folders below the root are columns."""
        return self._partition(path.rpartition(self.store.separator)[0])

    def own_partition(self) -> Partition:
        """That of a root which is itself one partition of a table, as `sales/year=2024` is."""
        parts = self.root.split(self.store.separator)
        folders = parts[:-1] if self.root in self._found else parts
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

    def _partition_of(self, folder: str) -> Partition:
        return _partition(folder[len(self.root) :].split(self.store.separator))

    def _match(self, folder: str, pattern: list[str]) -> None:
        if folder not in self.folders:
            self.folders[folder] = self.store.entries(folder)
        entries = self.folders[folder] or {}
        prefix = folder.removesuffix(self.store.separator) + self.store.separator
        part, rest = pattern[0] if pattern else "*", pattern[1:]
        if part == "**" and rest:
            self._match(folder, rest)
            rest = pattern
        for name in fnmatch.filter(entries, part):
            is_hidden = name[0] in "._" and name[0] != part[0]
            if entries[name]:
                if not is_hidden or (name[0] == "_" and "=" in name):
                    self._match(prefix + name, rest)
            elif not rest:
                (self.hidden.append if is_hidden else self._found.add)(prefix + name)


def _partition(folders: Iterable[str]) -> Partition:
    pairs = (folder.split("=") for folder in folders if folder.count("=") == 1)
    return {unquote(k): None if v in _NO_VALUE else unquote(v) for k, v in pairs if k}

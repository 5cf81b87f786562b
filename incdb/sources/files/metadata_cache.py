"""A cache of object metadata for a Spark task, whose DuckDB requests it in every statement."""

import re
from functools import cache
from typing import Any

from fsspec import AbstractFileSystem


class CachingFileSystem(AbstractFileSystem):  # type: ignore[misc]
    """Fetches each object's size and modification time only once.

    Its `glob` does not expand patterns. It takes one file's name, with wildcards escaped as `[*]`.
    """

    cachable = False

    def __init__(self, fs: Any):
        super().__init__()
        self.protocol, self._fs = fs.protocol, fs
        self._strip_protocol, self.unstrip_protocol = fs._strip_protocol, fs.unstrip_protocol
        self._info = cache(fs.info)

    def info(self, path: str) -> Any:
        return self._info(self.unstrip_protocol(path))

    def modified(self, path: str) -> Any:
        return self.info(path).get("LastModified") or self._fs.modified(path)

    def glob(self, path: str) -> list[str]:
        path = re.sub(r"\[([*?[])\]", r"\1", path)
        try:
            return [self.info(path)["name"]]
        except FileNotFoundError:
            return []

    def open(self, path: str, mode: str = "rb") -> Any:
        if mode != "rb":
            return self._fs.open(path, mode)
        return self._fs.open(path, size=self.size(path), cache_type="none")

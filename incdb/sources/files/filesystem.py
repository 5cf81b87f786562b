"""The protocol of a place that holds files."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack
from hashlib import blake2b
from typing import IO, Any

from incdb.engine.engine import Engine
from incdb.errors import SourceError

Stamps = dict[str, str]
"""By each file's path, `size:hash`. It changes with the content, and no other file has it."""


def digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogateescape"), digest_size=8).hexdigest()


def size_of(stamp: str) -> int:
    return int(stamp.partition(":")[0])


def changed(path: str) -> SourceError:
    return SourceError(f"{path} changed while it was being read. Try again.")


class FileSystem(ABC):
    """An instance serves one reading. A failure is a `SourceError`, and never an empty result."""

    separator = "/"
    columns: dict[str, Any]
    """Where what footers said may be kept for later readings, by stamp."""

    @abstractmethod
    def split(self, address: str) -> tuple[str, list[str]]:
        """The file or folder that an address starts with, and the parts of the glob after it."""

    @abstractmethod
    def is_file(self, path: str) -> bool: ...

    @abstractmethod
    def entries(self, folder: str) -> dict[str, bool] | None:
        """The names in a folder, each with whether it is a folder. None if there is no such one."""

    @abstractmethod
    def above(self, path: str) -> Iterable[str]:
        """The folders that a file or folder lies in."""

    @abstractmethod
    def has(self, folder: str, pattern: str) -> bool:
        """Whether anything that we may see in a folder matches a glob."""

    @abstractmethod
    def stamps(self, paths: Iterable[str]) -> Stamps: ...

    @abstractmethod
    def start(self, path: str, size: int) -> bytes:
        """A file's first bytes."""

    @abstractmethod
    def open(self, path: str) -> AbstractContextManager[IO[bytes]]: ...

    @abstractmethod
    def unchanged(self, files: Stamps) -> AbstractContextManager[None]:
        """Fail after the block if a file no longer has its stamp."""

    def attach(self, engine: Engine) -> None:  # noqa: B027
        """Let a DuckDB that is incdb's alone, as a Spark task's is, use the files in place."""

    @abstractmethod
    def local(self, files: Stamps, cleanup: ExitStack) -> dict[str, str]:
        """Where on this disk each file can be read, with the content of its stamp, until cleanup.

        If the content is another, this or the cleanup fails.
        """

    def footers(self, files: Stamps, cleanup: ExitStack) -> dict[str, str]:
        """The same for Parquet files of which only the footers are to be read."""
        return self.local(files, cleanup)

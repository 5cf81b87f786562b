"""The interface that local disks and object storage have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack
from hashlib import blake2b
from typing import IO, Any

from incdb.engine.engine import Engine
from incdb.errors import SourceError

Stamps = dict[str, str]
"""Each file's stamp, by path. A stamp is `size:hash`, and changes whenever the content does."""


def digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogateescape"), digest_size=8).hexdigest()


def size_of(stamp: str) -> int:
    return int(stamp.partition(":")[0])


def changed_error(path: str) -> SourceError:
    return SourceError(f"{path} changed while it was being read. Try again.")


class FileSystem(ABC):
    """Lists and reads files. A new instance is made each time that a source is read.

    On failure, a method raises `SourceError` instead of returning a partial result.
    """

    separator = "/"
    columns: dict[str, Any]
    """A cache of the columns of Parquet files, by stamp."""

    @abstractmethod
    def split(self, address: str) -> tuple[str, list[str]]:
        """The file or folder that an address starts with, and the parts of the glob after it."""

    @abstractmethod
    def is_file(self, path: str) -> bool: ...

    @abstractmethod
    def entries(self, folder: str) -> dict[str, bool] | None:
        """Map each name in a folder to whether it is a subfolder. A missing folder gives None."""

    @abstractmethod
    def above(self, path: str) -> Iterable[str]:
        """The ancestors of a file or folder."""

    @abstractmethod
    def has(self, folder: str, pattern: str) -> bool:
        """Whether anything in a folder matches a glob. An unreadable folder has no match."""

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
        """Register this file system with a private DuckDB connection, such as a Spark task's."""

    @abstractmethod
    def local(self, files: Stamps, cleanup: ExitStack) -> dict[str, str]:
        """A local path for each file, which is valid until `cleanup` runs.

        If a file no longer matches its stamp, this call or the cleanup fails.
        """

    def footers(self, files: Stamps, cleanup: ExitStack) -> dict[str, str]:
        """Like `local`, for Parquet files of which only the footers will be read."""
        return self.local(files, cleanup)

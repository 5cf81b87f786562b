"""The protocol of a place that holds files."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import ExitStack

Stamps = dict[str, str]
"""By each file's path, a text that changes whenever its content does. It starts with `size:`."""


class Store(ABC):
    """An instance serves one reading. A failure is a `SourceError`, and never an empty result."""

    separator = "/"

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
    def local(self, files: Stamps, cleanup: ExitStack) -> dict[str, str]:
        """Where on this disk each file can be read, with the content of its stamp, until cleanup.

        If the content is another, this or the cleanup fails.
        """

    def footers(self, files: Stamps, cleanup: ExitStack) -> dict[str, str]:
        """The same for Parquet files of which only the footers are to be read."""
        return self.local(files, cleanup)

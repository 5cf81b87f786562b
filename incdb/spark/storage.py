"""The storage for shards: a folder that every machine has mounted, or object storage.

All names are relative to the storage's address. A failed removal is ignored, and a later clean-up
tries again.
"""

import os
import shutil
from collections.abc import Collection
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from incdb import paths
from incdb.engine.engine import Engine
from incdb.errors import Error, StateError
from incdb.sources.files.access import Access, checked
from incdb.sources.files.object_storage import Objects

_USED = "_used"
"""Object storage has no folders, so an empty object with this name marks each one."""


class Storage(Protocol):
    @property
    def address(self) -> str: ...

    @property
    def access(self) -> Access: ...

    def attach(self, engine: Engine) -> None:
        """Let a task's DuckDB read and write here."""

    def touch(self, folder: str) -> None:
        """Make a folder, or note that it is still in use."""

    def has(self, folder: str) -> bool: ...

    def last_used(self, prefix: str) -> dict[str, float]:
        """The time at which each folder with this prefix was last touched."""

    def sizes(self, folder: str) -> dict[str, int]:
        """The size in bytes of each file in a folder."""

    def finish(self, file: str) -> int:
        """Flush a new file to durable storage, and return its size in bytes."""

    def remove(self, files: Collection[str]) -> None: ...

    def remove_folder(self, folder: str, *, if_empty: bool = False) -> None: ...


def storage_at(given: object, access: Access) -> Storage:
    if "://" in str(given):
        return ObjectStorage(checked(str(given), "storage"), access)
    return MountedStorage(str(paths.folder(given, "storage")), access)


@dataclass(frozen=True)
class MountedStorage:
    address: str
    access: Access

    def attach(self, engine: Engine) -> None:
        """DuckDB needs no set-up to use a mounted folder."""

    def touch(self, folder: str) -> None:
        try:
            Path(self.address).mkdir(exist_ok=True)
            Path(self.address, folder).mkdir(exist_ok=True)
            Path(self.address, folder).touch()
        except OSError as error:
            raise StateError(f"Cannot write in {self.address}: {error.strerror}.") from error

    def has(self, folder: str) -> bool:
        return Path(self.address, folder).is_dir()

    def last_used(self, prefix: str) -> dict[str, float]:
        return {name: status.st_mtime for name, status in self._statuses(f"{prefix}*").items()}

    def sizes(self, folder: str) -> dict[str, int]:
        return {name: status.st_size for name, status in self._statuses(f"{folder}/*").items()}

    def _statuses(self, pattern: str) -> dict[str, os.stat_result]:
        found = {}
        with suppress(OSError):
            for path in Path(self.address).glob(pattern):
                with suppress(OSError):
                    found[path.relative_to(self.address).as_posix()] = path.stat()
        return found

    def finish(self, file: str) -> int:
        with Path(self.address, file).open("r+b") as opened:
            os.fsync(opened.fileno())
            return os.fstat(opened.fileno()).st_size

    def remove(self, files: Collection[str]) -> None:
        for file in files:
            with suppress(OSError):
                Path(self.address, file).unlink()

    def remove_folder(self, folder: str, *, if_empty: bool = False) -> None:
        with suppress(OSError):
            (Path.rmdir if if_empty else shutil.rmtree)(Path(self.address, folder))


@dataclass(frozen=True)
class ObjectStorage:
    address: str
    access: Access

    @property
    def _fs(self) -> Any:
        return self.access.filesystem(self.address.partition("://")[0])

    def _errors(self, doing: str) -> AbstractContextManager[None]:
        return self.access.translate_errors(f"{doing} {self.address}", StateError)

    def attach(self, engine: Engine) -> None:
        Objects(self.address, self.access).attach(engine)

    def touch(self, folder: str) -> None:
        with self._errors("write in"):
            self._fs.pipe_file(f"{self.address}/{folder}/{_USED}", b"")

    def has(self, folder: str) -> bool:
        with self._errors("read"):
            return bool(self._fs.exists(f"{self.address}/{folder}/{_USED}"))

    def last_used(self, prefix: str) -> dict[str, float]:
        times = {}
        with suppress(Error), self._errors("list"):
            for key in self._fs.ls(self.address, detail=False):
                if (folder := key.rstrip("/").rpartition("/")[2]).startswith(prefix):
                    with suppress(FileNotFoundError):
                        times[folder] = self._fs.modified(f"{key}/{_USED}").timestamp()
        return times

    def sizes(self, folder: str) -> dict[str, int]:
        with self._errors("list"):
            found = self._fs.find(f"{self.address}/{folder}", detail=True)
        return {f"{folder}/{key.rpartition('/')[2]}": info["size"] for key, info in found.items()}

    def finish(self, file: str) -> int:
        with self._errors("write in"):
            return int(self._fs.size(f"{self.address}/{file}"))

    def remove(self, files: Collection[str]) -> None:
        with suppress(Error), self._errors("remove files in"):
            for file in files:
                self._fs.rm_file(f"{self.address}/{file}")

    def remove_folder(self, folder: str, *, if_empty: bool = False) -> None:
        with suppress(Error):
            files = sorted(self.sizes(folder), key=lambda file: file.endswith(_USED))
            if not if_empty or files == [f"{folder}/{_USED}"]:
                self.remove(files)

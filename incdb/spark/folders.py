"""The folders in `storage` that tasks write to, and how each is cleaned.

Tasks only ever add files, and a file counts from the commit that lists it. So whatever is in a
state's own folder and not on its list is an orphan: of a retried task, a failed refresh or a dead
driver. Each transaction that changes the state, of which there is one at a time, removes those.
"""

import shutil
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from hashlib import sha256
from os import fsencode
from pathlib import Path
from uuid import uuid4

from incdb.errors import StateError
from incdb.spark.task import SUFFIX

_SCRATCH = "_incdb-scratch-"
_ABANDONED_SECONDS = 24 * 3600
"""Each job touches its folder, so a scratch one that is this old has lost its driver."""


class Folder(ABC):
    def __init__(self, path: Path):
        self.path = path
        self._is_used = False

    def prepare(self) -> None:
        """Make it ready for a job."""
        try:
            if not self._is_used:
                self.path.parent.mkdir(exist_ok=True)
                _remove_abandoned(self.path.parent)
            self.path.mkdir(exist_ok=True)
            self.path.touch()
        except OSError as error:
            raise StateError(f"Cannot write in {self.path.parent}: {error.strerror}.") from error
        self._is_used = True

    @abstractmethod
    def clean(self, *, is_committed: bool) -> None: ...


class ScratchFolder(Folder):
    """A query's, which goes when the query ends."""

    def __init__(self, storage: Path):
        super().__init__(storage / f"{_SCRATCH}{uuid4().hex}")

    def clean(self, *, is_committed: bool) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


class StateFolder(Folder):
    """It goes by the state's id and its path, so that a copy never cleans the original's."""

    def __init__(self, storage: Path, key: str, state: str, listed: set[str]):
        place = sha256(fsencode(Path(state).resolve())).hexdigest()[:8]
        super().__init__(storage / f"_incdb-{key}-{place}")
        self._listed = listed
        self._orphans: set[Path] | None = None

    def will_list(self, paths: set[str]) -> None:
        """Find the orphans before the commit, after which another transaction may add files."""
        self._orphans = self._all_but(paths)

    def clean(self, *, is_committed: bool) -> None:
        """A commit that failed may have taken effect all the same, so it removes nothing."""
        if self._orphans is None:
            self._remove(self._all_but(self._listed))
        elif is_committed:
            self._remove(self._orphans)

    def _all_but(self, paths: set[str]) -> set[Path]:
        with suppress(OSError):
            return set(self.path.glob(f"*{SUFFIX}")) - {self.path.parent / path for path in paths}
        return set()

    def _remove(self, files: set[Path]) -> None:
        for file in files:
            with suppress(OSError):
                file.unlink()
        with suppress(OSError):  # unless it is empty
            self.path.rmdir()


def _remove_abandoned(storage: Path) -> None:
    for folder in storage.glob(f"{_SCRATCH}*"):
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                shutil.rmtree(folder)

"""The folders in `storage` that tasks write to, and how each is cleaned.

Tasks only ever add files, and a file counts from the commit that lists it. So whatever is in a
state's own folder and not on its list is an orphan: of a retried task, a failed refresh or a dead
driver. Each transaction that changes the state, of which there is one at a time, removes those.
"""

import time
from abc import ABC, abstractmethod
from contextlib import suppress
from hashlib import sha256
from os import fsencode
from pathlib import Path
from uuid import uuid4

from incdb.errors import Error
from incdb.spark.storage import Storage
from incdb.spark.task import SUFFIX

_SCRATCH = "_incdb-scratch-"
_ABANDONED_SECONDS = 24 * 3600
"""Each job touches its folder, so a scratch one that is this old has lost its driver."""


class Folder(ABC):
    def __init__(self, storage: Storage, name: str):
        self.storage, self.name = storage, name
        self._is_used = False

    def prepare(self) -> None:
        """Make it ready for a job."""
        self.storage.touch(self.name)
        if not self._is_used:
            self._is_used = True
            for folder, used in self.storage.last_used(_SCRATCH).items():
                if used < time.time() - _ABANDONED_SECONDS:
                    self.storage.remove_folder(folder)

    @abstractmethod
    def clean(self, *, is_committed: bool) -> None: ...


class ScratchFolder(Folder):
    """A query's, which goes when the query ends."""

    def __init__(self, storage: Storage):
        super().__init__(storage, f"{_SCRATCH}{uuid4().hex}")

    def clean(self, *, is_committed: bool) -> None:
        if self._is_used:
            self.storage.remove_folder(self.name)


class StateFolder(Folder):
    """It goes by the state's id and its path, so that a copy never cleans the original's."""

    def __init__(self, storage: Storage, key: str, state: str, listed: set[str]):
        place = sha256(fsencode(Path(state).resolve())).hexdigest()[:8]
        super().__init__(storage, f"_incdb-{key}-{place}")
        self._listed = listed
        self._orphans: set[str] | None = None

    def will_list(self, paths: set[str]) -> None:
        """Find the orphans before the commit, after which another transaction may add files."""
        self._orphans = self._all_but(paths)

    def clean(self, *, is_committed: bool) -> None:
        """A commit that failed may have taken effect all the same, so it removes nothing."""
        if self._orphans is None or is_committed:
            orphans = self._all_but(self._listed) if self._orphans is None else self._orphans
            self.storage.remove(orphans)
            self.storage.remove_folder(self.name, if_empty=True)

    def _all_but(self, paths: set[str]) -> set[str]:
        with suppress(Error):
            return {file for file in self.storage.sizes(self.name) if file.endswith(SUFFIX)} - paths
        return set()

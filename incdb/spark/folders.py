"""The folders in `storage` that tasks write to, and how they are cleaned.

Tasks only add files, and a file becomes part of a view when a commit lists it in the state. Any
other file in the state's folder is an orphan, left by a retried task, a failed refresh or a crashed
driver. Each transaction that changes the state removes the orphans. That is safe because only one
such transaction runs at a time.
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
"""Every job touches its folder, so a scratch folder that is this old is no longer in use."""


class Folder(ABC):
    def __init__(self, storage: Storage, name: str):
        self.storage, self.name = storage, name
        self._is_used = False

    def prepare(self) -> None:
        """Create or touch the folder before a job. The first call also removes abandoned ones."""
        self.storage.touch(self.name)
        if not self._is_used:
            self._is_used = True
            for folder, used in self.storage.last_used(_SCRATCH).items():
                if used < time.time() - _ABANDONED_SECONDS:
                    self.storage.remove_folder(folder)

    @abstractmethod
    def clean(self, *, is_committed: bool) -> None: ...


class ScratchFolder(Folder):
    """The folder of one query, which is removed when the query ends."""

    def __init__(self, storage: Storage):
        super().__init__(storage, f"{_SCRATCH}{uuid4().hex}")

    def clean(self, *, is_committed: bool) -> None:
        if self._is_used:
            self.storage.remove_folder(self.name)


class StateFolder(Folder):
    """The folder of a state file's views.

    Its name includes the state's id and path, so a copied state never cleans the original's folder.
    """

    def __init__(self, storage: Storage, key: str, state: str, listed: set[str]):
        """`key` and `state` are the state's id and path, and `listed` has its committed files."""
        place = sha256(fsencode(Path(state).resolve())).hexdigest()[:8]
        super().__init__(storage, f"_incdb-{key}-{place}")
        self._listed = listed
        self._orphans: set[str] | None = None

    def before_commit(self, paths: set[str]) -> None:
        """Find the orphans now, since another transaction may add files after the commit."""
        self._orphans = self._files_except(paths)

    def clean(self, *, is_committed: bool) -> None:
        """Remove the orphans, except after a failed commit, which may still have taken effect."""
        if self._orphans is None or is_committed:
            orphans = self._files_except(self._listed) if self._orphans is None else self._orphans
            self.storage.remove(orphans)
            self.storage.remove_folder(self.name, if_empty=True)

    def _files_except(self, paths: set[str]) -> set[str]:
        with suppress(Error):
            return {file for file in self.storage.sizes(self.name) if file.endswith(SUFFIX)} - paths
        return set()

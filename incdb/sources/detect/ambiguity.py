"""What happens when a source's rows can be read in two ways.

| when | outcome |
| --- | --- |
| `Database.baskets` describes the source | it adopts the evident reading, or raises an error |
| a refresh reads a new or changed file | an error that names the file |
| any other time | a note: the reading is fixed, so that a view keeps its meaning |
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from incdb.errors import SourceError

SAMPLE_ROWS = 10_000
"""The number of rows, from the start, that are searched for ambiguities."""


@dataclass
class Ambiguities:
    """The ambiguities that one reading of a source finds."""

    is_describing: bool = False
    """Whether the source is being described, so that its reading can still change."""
    notes: list[str] = field(default_factory=list)
    adopted: dict[str, Any] = field(default_factory=dict)
    """The fields of `Source` whose values are evident from the rows."""
    are_checked: bool = False
    """Whether the rows have been checked in this reading."""
    _by_file: dict[str | None, str] = field(default_factory=dict)

    def report(self, message: str, path: str | None = None) -> None:
        """Report what only the user can decide. `message` names the option for each reading."""
        if self.is_describing:
            raise SourceError(message)
        self._by_file.setdefault(path, message)
        self.notes.append(
            f"{message} Until the baskets are described anew, they are read as before."
        )

    def adopt(self, finding: str, path: str | None = None, **reading: object) -> bool:
        """Adopt an evident `reading` if the source is being described, and return whether it is."""
        if self.is_describing:
            self.adopted |= reading
        else:
            self.report(f"{finding} A new view would read it so, unless separator=False.", path)
        return self.is_describing

    def refuse(self, paths: Iterable[str]) -> None:
        """Fail if an ambiguity was found in one of these files."""
        for path in sorted(self._by_file.keys() & paths, key=str):
            raise SourceError(
                f"{self._by_file[path]} Correct the file, or make the view again with replace=True."
            )

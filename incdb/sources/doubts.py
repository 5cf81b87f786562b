"""What becomes of rows that can be read in two ways.

`Database.baskets` settles the reading, or stops and names the options that do. From then on the
reading is fixed, so that a view keeps its meaning, and a doubt is only a note.
"""

from dataclasses import dataclass, field
from typing import Any

from incdb.errors import SourceError

HEAD = 10_000
"""The number of rows, from the start, in which a source's shape is looked for."""


@dataclass
class Doubts:
    is_settling: bool = False
    notes: list[str] = field(default_factory=list)
    settled: dict[str, Any] = field(default_factory=dict)
    """The fields of `Source` that the rows have decided."""
    are_raised: bool = False
    """Whether the rows' shape has been checked in this reading."""

    def ask(self, doubt: str) -> None:
        """Only the user can tell. `doubt` names the cause, and the option for either reading."""
        if self.is_settling:
            raise SourceError(doubt)
        self.notes.append(f"{doubt} Until the baskets are described anew, they are read as before.")

    def settle(self, finding: str, **reading: object) -> bool:
        """The rows leave no doubt. Adopt their `reading` if it is not too late, and say if so."""
        if self.is_settling:
            self.settled |= reading
        else:
            self.ask(finding)
        return self.is_settling

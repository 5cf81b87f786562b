"""What happens when a source's rows can be read in two ways.

| when | outcome |
| --- | --- |
| `Database.baskets` describes the source | it adopts the evident reading, or raises an error |
| a refresh reads a new or changed file | an error that names the file |
| any other time | a note: the reading is fixed, so that a view keeps its meaning |

A view from an earlier release tolerates the kinds of ambiguity that its files already had.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal

from incdb.errors import SourceError
from incdb.messages import Message

SAMPLE_ROWS = 10_000
"""The number of rows, from the start, that are searched for ambiguities."""

Kind = Literal["blanks", "cells", "columns", "digits", "header", "padding", "sheets"]
"""What is ambiguous. The state stores these names."""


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
    _found: dict[tuple[str | None, Kind], str] = field(default_factory=dict)

    def report(self, kind: Kind, message: str, path: str | None = None) -> None:
        """Report what only the user can decide. `message` names the option for each reading."""
        if self.is_describing:
            raise SourceError(message)
        if all(kind != noted for _, noted in self._found):
            self.notes.append(
                message + " Until the baskets are described anew, they are read as before."
            )
        self._found.setdefault((path, kind), message)

    def adopt(self, kind: Kind, finding: str, path: str | None = None, **reading: object) -> bool:
        """Adopt an evident `reading` if the source is being described, and return whether it is."""
        if self.is_describing:
            self.adopted |= reading
        else:
            message = Message(
                "{} A new view would read it so, unless {separator}.", finding, separator=False
            )
            self.report(kind, message, path)
        return self.is_describing

    def kinds_in(self, paths: Collection[str]) -> list[Kind]:
        """The kinds of ambiguity that were found in these files."""
        return sorted({kind for path, kind in self._found if path in paths})

    def refuse(self, paths: Collection[str], tolerated: Collection[Kind]) -> None:
        """Fail if one of these files has a kind of ambiguity that is not `tolerated`."""
        for (path, kind), message in self._found.items():
            if path in paths and kind not in tolerated:
                raise SourceError(
                    Message(
                        "{} Correct the file, or make the view again with {replace}.",
                        message,
                        replace=True,
                    )
                )

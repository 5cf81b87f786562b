"""The steps that bring state written by an older incdb up to date.

Any change to the state tables or to the records in them appends a step here. All the steps that
a file needs run in one transaction, and tests/saved_states/ holds a file of each format to try
them on.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from incdb.storage.state import State

STEPS: list[Callable[["State"], None]] = []
"""The first takes format 1 to format 2, and so on."""


def current_format() -> int:
    return 1 + len(STEPS)

"""The migrations that bring state written by an older incdb up to date, one for each format.

A migration only reads. It returns a SELECT for each table to create or replace, in order, and None
for each table to drop. So read-only state can be upgraded too, with temporary SQL views. All
migrations run in one transaction, and are tested on the states in tests/storage/saved_states/.
"""

from collections.abc import Callable

from incdb.engine.engine import Engine
from incdb.storage.migrations.format_2 import to_format_2
from incdb.storage.migrations.format_3 import to_format_3
from incdb.storage.migrations.upgrade import Changes, Tables

STEPS: list[Callable[[Engine, Tables], Changes]] = [to_format_2, to_format_3]
"""The first takes format 1 to format 2, and so on."""


def current_format() -> int:
    return 1 + len(STEPS)

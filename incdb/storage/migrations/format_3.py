"""From format 2 (incdb 0.2.0) to format 3 (incdb 0.3.0)."""

from collections.abc import Callable

from incdb.engine.engine import Engine
from incdb.engine.sql import Statement, rows_of, sql, union
from incdb.storage.migrations.upgrade import Changes, Tables, Upgrade

_STEPS: list[Callable[[Upgrade], None]] = []


def step(function: Callable[[Upgrade], None]) -> Callable[[Upgrade], None]:
    """Add a step to this migration. The steps run in the order of this file."""
    _STEPS.append(function)
    return function


def to_format_3(engine: Engine, tables: Tables) -> Changes:
    upgrade = Upgrade(engine, tables)
    for apply in _STEPS:
        apply(upgrade)
    return upgrade.changes()


@step
def add_row_counts_to_runs(upgrade: Upgrade) -> None:
    logs = [Statement("SELECT 0 AS view, 0 AS run, '' AS change")]  # there may be no views
    for view in upgrade.views:
        log = upgrade.rows(f"changes_{view['id']}")
        logs.append(rows_of(log, columns=f"{view['id']}, run, change"))
    tables = {"runs": upgrade.rows("runs"), "views": upgrade.tables["views"]}
    upgrade.replace("runs", sql("storage/format_3:runs", **tables, changes=union(logs)))

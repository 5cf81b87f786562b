"""The command line: options in, tables out.

A module of commands joins by being imported here. None may import DuckDB or the library's core at
its top, or `incdb --help` would be slow.
"""

from incdb.cli import maintenance, operations, periods, queries, report, views, why
from incdb.cli.app import app, main

__all__ = [
    "app",
    "main",
    "maintenance",
    "operations",
    "periods",
    "queries",
    "report",
    "views",
    "why",
]

_PANELS = [queries.PANEL, maintenance.PANEL, views.PANEL, operations.PANEL]
app.registered_commands.sort(key=lambda command: _PANELS.index(str(command.rich_help_panel)))

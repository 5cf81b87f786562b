"""The command line: options in, tables out.

A module of commands joins by being imported here. None may import DuckDB or the library's core at
its top, or `incdb --help` would be slow.
"""

from incdb.cli import operations, queries, upkeep, views
from incdb.cli.app import app, main

__all__ = ["app", "main", "operations", "queries", "upkeep", "views"]

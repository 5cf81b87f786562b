"""Association rules mined inside DuckDB and kept exact as the data changes."""

from importlib import import_module
from typing import TYPE_CHECKING

from incdb.errors import (
    BudgetError,
    ClusterError,
    ConstraintError,
    Error,
    LockedError,
    MissingError,
    ResourceError,
    SourceError,
    StateError,
    UsageError,
    VerificationError,
)

if TYPE_CHECKING:
    from incdb.analysis.overview import Overview
    from incdb.baskets import Baskets
    from incdb.database import Database, connect
    from incdb.maintenance.planner import Explanation
    from incdb.maintenance.runs import Run
    from incdb.maintenance.status import Status
    from incdb.query import Query
    from incdb.result import Result
    from incdb.view import View

__all__ = [
    "Baskets",
    "BudgetError",
    "ClusterError",
    "ConstraintError",
    "Database",
    "Error",
    "Explanation",
    "LockedError",
    "MissingError",
    "Overview",
    "Query",
    "ResourceError",
    "Result",
    "Run",
    "SourceError",
    "StateError",
    "Status",
    "UsageError",
    "VerificationError",
    "View",
    "connect",
]

_HOMES = {
    "Baskets": "baskets",
    "Database": "database",
    "connect": "database",
    "Explanation": "maintenance.planner",
    "Run": "maintenance.runs",
    "Status": "maintenance.status",
    "Overview": "analysis.overview",
    "Query": "query",
    "Result": "result",
    "View": "view",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Load DuckDB and sqlglot on first use, so that `incdb --help` starts without them."""
        if name not in _HOMES:
            raise AttributeError(f"module 'incdb' has no attribute {name!r}")
        return getattr(import_module(f"incdb.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

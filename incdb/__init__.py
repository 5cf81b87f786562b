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
    from incdb.analysis.recommendation.recommender import Recommender
    from incdb.api.baskets import Baskets
    from incdb.api.database import Database, connect
    from incdb.api.query import Query
    from incdb.api.result import Result
    from incdb.api.view import View
    from incdb.maintenance.planner import Explanation
    from incdb.queries.verdict import Verdict
    from incdb.views.runs import Run
    from incdb.views.status import Status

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
    "Recommender",
    "ResourceError",
    "Result",
    "Run",
    "SourceError",
    "StateError",
    "Status",
    "UsageError",
    "Verdict",
    "VerificationError",
    "View",
    "connect",
]

_HOMES = {
    "Baskets": "api.baskets",
    "Database": "api.database",
    "connect": "api.database",
    "Explanation": "maintenance.planner",
    "Run": "views.runs",
    "Status": "views.status",
    "Overview": "analysis.overview",
    "Query": "api.query",
    "Recommender": "analysis.recommendation.recommender",
    "Result": "api.result",
    "Verdict": "queries.verdict",
    "View": "api.view",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Load DuckDB and sqlglot on first use, so that `incdb --help` starts without them."""
        if name not in _HOMES:
            raise AttributeError(f"module 'incdb' has no attribute {name!r}")
        return getattr(import_module(f"incdb.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

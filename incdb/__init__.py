"""Association rules mined inside DuckDB and kept exact as the data changes."""

from incdb.baskets import Baskets
from incdb.database import Database, connect
from incdb.errors import (
    BudgetError,
    ConstraintError,
    Error,
    LockedError,
    ResourceError,
    SourceError,
    StateError,
    UsageError,
    VerificationError,
)
from incdb.maintenance.planner import Plan
from incdb.maintenance.runs import Run
from incdb.query import Query
from incdb.result import Result
from incdb.view import View

__all__ = [
    "Baskets",
    "BudgetError",
    "ConstraintError",
    "Database",
    "Error",
    "LockedError",
    "Plan",
    "Query",
    "ResourceError",
    "Result",
    "Run",
    "SourceError",
    "StateError",
    "UsageError",
    "VerificationError",
    "View",
    "connect",
]

"""What is stored about a view, beside its tables."""

from dataclasses import dataclass, field

from incdb.errors import UsageError
from incdb.maintenance.ledger import Part
from incdb.mining.question import Question
from incdb.sources.item_info import ItemInfo
from incdb.sources.window import Instant
from incdb.storage.copy import Moment
from incdb.storage.state import State
from incdb.wording import alternatives

TABLES = ("info", "changes", "recent", "previous")
"""The tables that a view may own beside its parts', each with its id as a suffix."""


@dataclass(frozen=True)
class Definition:
    question: Question
    item_info: ItemInfo | None
    max_size: int | None
    slack: str
    strategy: str
    window: str | None
    schedule: str | None
    append_only: bool
    keep_changes: int | str
    """A number of refreshes, or a length of time."""
    budget: int
    publish: str | None


@dataclass(frozen=True)
class Earlier:
    """The view just before baskets were last added. Its frequent sets are in `previous`."""

    baskets: int
    threshold: int


@dataclass(frozen=True)
class Failure:
    """The last of `count` refreshes that have failed in a row."""

    time: Instant
    count: int
    error: str


@dataclass
class ViewRecord:
    id: int
    name: str
    definition: Definition
    copy: int
    moment: Moment
    parts: list[Part] = field(default_factory=list)
    notes: tuple[str, ...] = ()
    created: Instant = 0
    as_of: Instant = 0
    """When the answer was last found to be true of the source."""
    last_run: int = 0
    last_change: int = 0
    """The last run that found a change."""
    changes_from: Instant | None = None
    """Changes up to this time have been let go."""
    has_recent: bool = False
    """Whether `recent` names the baskets last added. If not, they are all of them."""
    earlier: Earlier | None = None
    failure: Failure | None = None
    directory: str = ""
    """Where the view was made, and so where relative paths in the warehouse's SQL views start."""

    @property
    def baskets(self) -> int:
        return sum(part.ledger.baskets for part in self.parts)

    @property
    def threshold(self) -> int:
        return min(part.ledger.threshold for part in self.parts)

    def only_part(self, call: str) -> Part:
        if self.definition.question.by:
            raise UsageError(f"{call} is for a view without by: each segment has its own.")
        return self.parts[0]


def all_views(state: State) -> list[ViewRecord]:
    return state.load("views", ViewRecord) if state.exists() else []


def named(views: list[ViewRecord], name: str) -> ViewRecord | None:
    """Like DuckDB's own names, a view's ignores case."""
    return next((view for view in views if view.name.lower() == str(name).lower()), None)


def find(state: State, name: str) -> ViewRecord:
    views = all_views(state)
    if view := named(views, name):
        return view
    known = alternatives(str(name), (view.name for view in views))
    raise UsageError(f"The database has no view {name!r}.{known or ' It has no views at all.'}")

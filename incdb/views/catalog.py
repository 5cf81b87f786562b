"""The catalog of views: the record that is stored for each one."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from incdb.errors import UsageError
from incdb.maintenance.tracked import TrackingRecord
from incdb.messages import Part
from incdb.mining.notes import Note
from incdb.queries import registry
from incdb.queries.spec import Spec
from incdb.sources.lines.item_info import ItemInfo
from incdb.sources.lines.window import Instant
from incdb.storage.baskets import Snapshot
from incdb.storage.records import RecordTable, dump, load
from incdb.storage.retention import Subscriber
from incdb.storage.state import State
from incdb.wording import alternatives


@dataclass(frozen=True)
class Definition:
    query: dict[str, Any]
    """The spec as `stored_query` returns it."""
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

    @cached_property
    def question(self) -> Spec:
        return load(registry.find(self.query.get("query")), json.dumps(self.query))


def stored_query(spec: Spec) -> dict[str, Any]:
    """A spec's fields as JSON values, with the name of its kind under `query`."""
    return {"query": spec.query, **json.loads(dump(spec))}


@dataclass(frozen=True)
class Earlier:
    """The view before baskets were last added. The table `previous` has its frequent sets."""

    baskets: int
    threshold: int


@dataclass(frozen=True)
class Failure:
    """The last of `count` refreshes that have failed in a row."""

    time: Instant
    count: int
    error: str
    parts: tuple[Part, ...] = ()
    """The error's parts, from which the command line spells its arguments as options."""


@dataclass
class ViewRecord:
    id: int
    name: str
    definition: Definition
    store: int
    snapshot: Snapshot = field(default_factory=Snapshot)
    baskets: int = 0
    threshold: int = 1
    """With `by`, the lowest of the segments'."""
    tracking: TrackingRecord | None = None
    notes: tuple[Note, ...] = ()
    created: Instant = 0
    as_of: Instant = 0
    """When the source was last read, and the answer matched it."""
    last_run: int = 0
    last_change: int = 0
    """The last run that found a change."""
    changes_from: Instant | None = None
    """Changes up to this time have been deleted from the log."""
    has_recent: bool = False
    """Whether the table `recent` lists the baskets last added. If not, that is all of them."""
    earlier: Earlier | None = None
    failure: Failure | None = None
    directory: str = ""
    """The working directory when the view was made, for relative paths in the user's SQL views."""
    identities: dict[str, str] = field(default_factory=dict)
    """The UUIDs of the Iceberg tables that the view reads, by their addresses."""
    is_outdated: bool = False
    """Whether an older release made the answer, which the next refresh then makes again."""
    info_stamp: str = ""
    """The `ItemInfo.stamp` and the item type with which the item info was last read."""
    unpublished_since: Instant | None = None
    """When an answer was committed that may not have reached the published file."""

    @property
    def subscriber(self) -> Subscriber:
        return Subscriber(self.snapshot, self.definition.window)


def view_records(state: State) -> RecordTable[ViewRecord]:
    return RecordTable(state, "views", ViewRecord)


def all_views(state: State) -> list[ViewRecord]:
    return view_records(state).all() if state.exists() else []


def named(views: list[ViewRecord], name: str) -> ViewRecord | None:
    """The view of this name, if there is one. As in DuckDB, names ignore case."""
    return next((view for view in views if view.name.lower() == str(name).lower()), None)


def find(views: list[ViewRecord], name: str) -> ViewRecord:
    if view := named(views, name):
        return view
    known = alternatives(str(name), (view.name for view in views))
    raise UsageError(f"The database has no view {name!r}.{known or ' It has no views at all.'}")

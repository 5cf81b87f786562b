"""Making the views match `views.toml`, in one transaction: after any mistake nothing changes."""

import logging
from collections.abc import Callable
from dataclasses import replace

from incdb.api import definition
from incdb.api.baskets import Baskets
from incdb.api.definition import VIEW_DEFAULTS, Arguments
from incdb.api.view import View
from incdb.api.views_file import Entry, read_entries
from incdb.errors import caused_by
from incdb.paths import PathLike
from incdb.storage.baskets import store_records
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.views import catalog, destination, lifecycle, origin
from incdb.views.catalog import ViewRecord

log = logging.getLogger("incdb")


def apply(
    session: Session, baskets: Callable[..., Baskets], file: PathLike, *, dry_run: bool, prune: bool
) -> dict[str, str]:
    """`baskets` is the call of that name on the session's `Database`."""
    entries = read_entries(file)
    with session.lock:
        with session.reading() as state:
            known = {
                view.name.lower(): _as_table(session, state, view)
                for view in catalog.all_views(state)
            }
        for entry in entries:
            if entry.table != known.get(entry.name.lower()):
                entry.resolve(baskets)
        _check_together(entries)
        with session.reading() as state:
            plan = _plan(session, state, entries, prune)
            _check_files(session, state, entries, plan)
            is_published = all(view.unpublished_since is None for view in catalog.all_views(state))
        if dry_run or (is_published and set(plan.values()) <= {"unchanged"}):
            return plan
        with lifecycle.changing(session) as batch:
            # Another process may have changed the views since the first plan was made.
            plan = _plan(session, batch.state, entries, prune)
            for entry in entries:
                _carry_out(entry, batch, plan[entry.name])
            for name in (name for name in plan if plan[name] == "dropped"):
                batch.drop(name)
            for entry in entries:
                with entry.locating(), caused_by("publish"):
                    batch.publish(entry.name)
        for name in batch.done:
            for note in View(session, name)._logged_notes():
                log.warning("%s: %s", name, note)
        return plan


def _carry_out(entry: Entry, batch: lifecycle.Batch, action: str) -> None:
    if entry.wanted is None or action == "unchanged":
        return
    source, wanted = entry.wanted
    with entry.locating():
        if action == "altered":
            old = catalog.find(catalog.all_views(batch.state), entry.name).definition
            altered = replace(wanted, item_info=old.item_info, budget=old.budget)
            batch.refresh(entry.name, altered=altered)
        else:
            batch.create(entry.name, source, wanted, keeps_history=True)


def _check_together(entries: list[Entry]) -> None:
    names, files = dict[str, str](), dict[str | None, str]()
    for entry in entries:
        if (other := names.setdefault(entry.name.lower(), entry.name)) != entry.name:
            raise entry.mistake(None, f"Names ignore case, and there is a view {other!r} too.")
        path = entry.wanted[1].publish if entry.wanted else entry.table.get("publish")
        if path and (other := files.setdefault(path, entry.name)) != entry.name:
            raise entry.mistake("publish", f"View {other!r} is published there too.")


def _check_files(
    session: Session, state: State, entries: list[Entry], plan: dict[str, str]
) -> None:
    """Check that no view reads or publishes a file that another would publish after the plan."""
    views = {
        view.name.lower(): destination.Usage.of(view, store_records(state).get(view.store))
        for view in catalog.all_views(state)
        if plan.get(view.name) != "dropped"
    }
    for entry in entries:
        if entry.wanted:
            source, wanted = entry.wanted
            read = [each.location for each in (source, wanted.item_info) if each]
            views[entry.name.lower()] = destination.Usage(entry.name, ".", read, wanted.publish)
    for entry in entries:
        if entry.wanted and (place := entry.wanted[1].publish):
            with entry.locating(), caused_by("publish"):
                destination.require_unused(place, entry.name, views.values())
                destination.require_replaceable(state, place, session.options.access)


def _plan(session: Session, state: State, entries: list[Entry], prune: bool) -> dict[str, str]:
    views = {view.name.lower(): view for view in catalog.all_views(state)}
    plan = {e.name: _action(session, state, e, views.pop(e.name.lower(), None)) for e in entries}
    return plan | {view.name: "dropped" for view in views.values() if prune}


def _action(session: Session, state: State, entry: Entry, view: ViewRecord | None) -> str:
    if entry.wanted is None:
        return "unchanged"
    if view is None:
        return "created"
    keys = set(definition.differences(session, state, view, *entry.wanted))
    options = entry.wanted[1].question.options()
    in_place = VIEW_DEFAULTS.keys() | {key for key in options if options[key].alterable}
    is_bounded = {each.question.has_threshold for each in (view.definition, entry.wanted[1])}
    if keys - in_place or len(is_bounded) > 1:
        return "rebuilt"
    return "altered" if keys else "unchanged"


def _as_table(session: Session, state: State, view: ViewRecord) -> Arguments | None:
    store = store_records(state).get(view.store)
    table = definition.as_typed(store.source, view.definition)
    return None if "source" not in table or origin.is_elsewhere(session, view, store) else table

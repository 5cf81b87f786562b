"""Making the views match a file, `views.toml`: all of it, or after any mistake none."""

import logging
import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from incdb import paths
from incdb.api import definition, settings
from incdb.api.baskets import Baskets
from incdb.api.definition import OF_BASKETS, OF_VIEW, Arguments
from incdb.api.view import View
from incdb.errors import Error, UsageError
from incdb.paths import PathLike
from incdb.queries import registry
from incdb.queries.options import REQUIRED
from incdb.sources.lines.source import Source
from incdb.storage.baskets import store_records
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.views import catalog, destination, lifecycle, origin
from incdb.views.catalog import Definition, ViewRecord
from incdb.wording import alternatives

log = logging.getLogger("incdb")

_ALTERABLE = {"slack", "strategy", "window", "schedule", "append_only", "keep_changes", "publish"}
"""The settings that change without a rebuild, beside the alterable options of the query."""


def apply(
    session: Session, baskets: Callable[..., Baskets], file: PathLike, *, dry_run: bool, prune: bool
) -> dict[str, str]:
    """`baskets` is the call of that name on the session's `Database`."""
    tables = _tables(file)
    with session.lock:
        with session.reading() as state:
            known = {
                view.name.lower(): _as_table(session, state, view)
                for view in catalog.all_views(state)
            }
        entries = [_Entry(str(file), name, table) for name, table in tables.items()]
        for entry in entries:
            if entry.table != known.get(entry.name.lower()):
                entry.describe(session, baskets)
        _check_together(entries)
        with session.reading() as state:
            plan = _plan(session, state, entries, prune)
            _check_files(session, state, entries, plan)
            is_published = all(view.unpublished_since is None for view in catalog.all_views(state))
        if dry_run or (is_published and set(plan.values()) <= {"unchanged"}):
            return plan
        with lifecycle.changing(session) as batch:
            plan = _plan(
                session, batch.state, entries, prune
            )  # another process may have come first
            for entry in entries:
                entry.carry_out(batch, plan[entry.name])
            for name in (name for name in plan if plan[name] == "dropped"):
                batch.drop(name)
            for entry in entries:
                with entry.blamed(["publish"], "publish"):
                    batch.publish(entry.name)
        for name in batch.done:
            for note in View(session, name)._logged_notes():
                log.warning("%s: %s", name, note)
        return plan


@dataclass
class _Entry:
    """One view of the file."""

    file: str
    name: str
    table: Arguments
    wanted: tuple[Source, Definition] | None = None
    """None if the table says just what the stored view does."""

    def describe(self, session: Session, make_baskets: Callable[..., Baskets]) -> None:
        """Make the three calls, short of mining."""
        with self.blamed():
            settings.check_name(self.name)
        with self.blamed(["query"], "query"):
            table = self.table
            spec = registry.find(table["query"]) if "query" in table else registry.infer(table)
        of_baskets, of_query, of_view = OF_BASKETS, spec.options(), OF_VIEW
        required = ["source", *(key for key, each in of_query.items() if each.default is REQUIRED)]
        self._check_keys(spec.query, [*of_baskets, *of_query, *of_view], required)
        with self.blamed(of_baskets, "source"):
            baskets = make_baskets(**self._given(of_baskets))
        with self.blamed(of_query, "where"):
            asked = baskets.query(spec.query, **self._given(of_query))
        with self.blamed(of_view):
            defaults = {key: parameter.default for key, parameter in of_view.items()}
            self.wanted = asked._definition(**defaults | self._given(of_view))

    def carry_out(self, batch: lifecycle.Batch, action: str) -> None:
        if self.wanted is None or action == "unchanged":
            return
        source, wanted = self.wanted
        with self.blamed(self.table):
            if action == "altered":
                old = catalog.find(catalog.all_views(batch.state), self.name).definition
                batch.refresh(
                    self.name, altered=replace(wanted, item_info=old.item_info, budget=old.budget)
                )
            else:
                batch.create(self.name, source, wanted, keeps_history=True)

    @contextmanager
    def blamed(self, keys: Iterable[str] = (), usual: str | None = None) -> Iterator[None]:
        """Name the view in any error, and the one of these `keys` that it is about."""
        try:
            yield
        except Error as error:
            key = self._culprit(str(error), list(keys), usual if usual in self.table else None)
            raise self.mistake(key, str(error), type(error)) from error

    def mistake(self, key: str | None, told: str, kind: type[Error] = UsageError) -> Error:
        place = f"view {self.name!r}" + (f", key {key!r}" if key else "")
        return kind(f"Nothing was changed, since {self.file} has a mistake in {place}:\n{told}")

    def _culprit(self, told: str, keys: list[str], usual: str | None) -> str | None:
        """A message names its argument, or quotes the value, or else speaks of it in passing."""
        given = [key for key in keys if key in self.table]
        for candidates, pattern in [
            (given, r"^{key}\b|given as {key}\b"),
            ([key for key in given if "_" in key], r"\b{key}\b"),
            ([key for key in given if self.table[key] != ""], "'{value}'|/{value}\\b"),
            ([key for key in keys if "_" in key], r"\b{key}\b"),
            ([] if usual == "where" else keys, r"\b{key}\b"),
        ]:
            hits = {
                key: re.search(
                    pattern.format(key=key, value=re.escape(str(self.table.get(key)))), told
                )
                for key in candidates
            }
            if places := {key: hit.start() for key, hit in hits.items() if hit}:
                return min(places, key=places.__getitem__)
        return usual

    def _check_keys(self, query: str, known: list[str], required: list[str]) -> None:
        for key in self.table.keys() - {"query", *known}:
            hint = alternatives(key, ["query", *known])
            raise self.mistake(key, f"A view of {query} has no such key.{hint}")
        for key in required:
            if key not in self.table:
                raise self.mistake(key, "It is missing.")
        for key in ("source", "item_info"):
            if not isinstance(self.table.get(key, ""), str):
                raise self.mistake(key, "It must be text: a table's name, a SELECT or a path.")

    def _given(self, parameters: Collection[str]) -> Arguments:
        return {key: value for key, value in self.table.items() if key in parameters}


def _tables(file: PathLike) -> dict[str, Arguments]:
    try:
        document = tomllib.loads(paths.checked(file, "apply").read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {file}: {getattr(error, 'strerror', error)}.") from error
    views = document.pop("views", None)
    strays = (
        [*document, *(n for n in views if not isinstance(views[n], dict))]
        if isinstance(views, dict)
        else [*document]
    )
    if strays or not isinstance(views, dict):
        has = f"has a stray key {strays[0]!r}" if strays else "has no views"
        raise UsageError(f"{file} {has}. Each view is a table that begins [views.NAME].")
    return views


def _check_together(entries: list[_Entry]) -> None:
    names, files = dict[str, str](), dict[str | None, str]()
    for entry in entries:
        if (other := names.setdefault(entry.name.lower(), entry.name)) != entry.name:
            raise entry.mistake(None, f"Names ignore case, and there is a view {other!r} too.")
        path = entry.wanted[1].publish if entry.wanted else entry.table.get("publish")
        if path and (other := files.setdefault(path, entry.name)) != entry.name:
            raise entry.mistake("publish", f"View {other!r} is published there too.")


def _check_files(
    session: Session, state: State, entries: list[_Entry], plan: dict[str, str]
) -> None:
    """Set each file to be published against all views, as the plan would leave them."""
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
            with entry.blamed(["publish"], "publish"):
                destination.require_unused(place, entry.name, views.values())
                destination.require_replaceable(state, place, session.options.access)


def _plan(session: Session, state: State, entries: list[_Entry], prune: bool) -> dict[str, str]:
    views = {view.name.lower(): view for view in catalog.all_views(state)}
    plan = {e.name: _action(session, state, e, views.pop(e.name.lower(), None)) for e in entries}
    return plan | {view.name: "dropped" for view in views.values() if prune}


def _action(session: Session, state: State, entry: _Entry, view: ViewRecord | None) -> str:
    if entry.wanted is None:
        return "unchanged"
    if view is None:
        return "created"
    keys = set(definition.differences(session, state, view, *entry.wanted))
    options = entry.wanted[1].question.options()
    in_place = _ALTERABLE | {key for key in options if options[key].alterable}
    is_bounded = {each.question.has_threshold for each in (view.definition, entry.wanted[1])}
    if keys - in_place or len(is_bounded) > 1:
        return "rebuilt"
    return "altered" if keys else "unchanged"


def _as_table(session: Session, state: State, view: ViewRecord) -> Arguments | None:
    store = store_records(state).get(view.store)
    table = definition.as_typed(store.source, view.definition)
    return None if "source" not in table or origin.is_elsewhere(session, view, store) else table

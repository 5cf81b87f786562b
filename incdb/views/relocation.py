"""Pointing views at data that has moved. The next refresh compares it, and mines only a change."""

import glob
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from incdb.engine.engine import Engine
from incdb.engine.sql import literal
from incdb.errors import UsageError
from incdb.sources.location import Location
from incdb.sources.warehouse import Warehouse
from incdb.storage.copy import CopyRecord
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.views import origin
from incdb.views import record as records
from incdb.views.record import ViewRecord
from incdb.wording import alternatives


@dataclass(frozen=True)
class Move:
    """`old` and `new` are paths, table names or SELECTs, as the user typed them."""

    old: str
    new: str

    def path(self, path: str) -> str:
        """A path or a glob, moved if it is at or under `old`."""
        old, new = _expanded(self.old), _expanded(self.new).resolve()
        for folder in (os.path.abspath(old), os.path.realpath(old)):  # noqa: PTH100
            if Path(path).is_relative_to(folder):
                return str(new / Path(path).relative_to(folder))
            if Path(path).is_relative_to(glob.escape(folder)):
                return str(glob.escape(str(new)) / Path(path).relative_to(glob.escape(folder)))
        return path

    def location(self, place: Location, warehouse: Warehouse, engine: Engine) -> Location:
        if self._names(place):
            return replace(warehouse.locate(self.new, engine), csv=place.csv)
        if place.is_files and (moved := self.path(place.address)) != place.address:
            return replace(place, address=moved, label=moved)
        return replace(place, address=self.sql(place.address)) if place.kind == "select" else place

    def sql(self, text: str) -> str:
        """SQL with the paths in it moved."""
        return origin.QUOTED.sub(self._quoted, text)

    def _names(self, place: Location) -> bool:
        if place.is_files:
            return place.address == os.path.abspath(_expanded(self.old))  # noqa: PTH100
        table = place.address.removeprefix("SELECT * FROM ")
        table, old = (re.sub('["`]', "", text).casefold() for text in (table, self.old))
        return place.address == self.old or f".{table}".endswith(f".{old}")

    def _quoted(self, match: re.Match[str]) -> str:
        text = match[1].replace("''", "'")
        return match[0] if self.path(text) == text else literal(self.path(text))


def relocate(session: Session, move: Move) -> list[str]:
    with session.writing() as state:
        views = records.all_views(state)
        before = {copy.id: copy for copy in state.load("copies", CopyRecord)}
        moved = [v.name for v in views if _relocate(session, state, v, before[v.copy], move)]
        if not moved:
            known = [p.label for view in views for p in origin.locations(view, before[view.copy])]
            known += [copy.warehouse for copy in before.values() if copy.warehouse]
            raise UsageError(f"No view reads {move.old!r}.{alternatives(move.old, known)}")
    return sorted(moved)


def _relocate(
    session: Session, state: State, was: ViewRecord, copy_was: CopyRecord, move: Move
) -> bool:
    """Move whatever the view reads or writes, and tell whether there was any such thing."""
    publish = was.definition.publish and move.path(was.definition.publish)
    definition = replace(was.definition, publish=publish)
    view = replace(was, definition=definition, directory=move.path(was.directory))
    copy = replace(copy_was, warehouse=copy_was.warehouse and move.path(copy_was.warehouse))
    warehouse, engine = origin.chosen_warehouse(session, state, copy), state.engine
    source, info = copy.source, definition.item_info
    level = source.level
    copy.source = replace(
        source,
        level=level and replace(level, location=move.location(level.location, warehouse, engine)),
        location=move.location(source.location, warehouse, engine),
        row_filter=source.row_filter and move.sql(source.row_filter),
    )
    if info:
        info = replace(info, location=move.location(info.location, warehouse, engine))
        view.definition = replace(definition, item_info=info)
    if (view, copy) == (was, copy_was):
        return False
    _try_reading(origin.warehouse_of(session, state, view, copy), engine, view, copy)
    if copy != copy_was:
        copy.environment = ""  # no stamp or fingerprint can be trusted: compare every line
        state.save("copies", copy)
    state.save("views", view)
    return True


def _try_reading(warehouse: Warehouse, engine: Engine, view: ViewRecord, copy: CopyRecord) -> None:
    if warehouse.is_at_hand(copy.source.location):
        with copy.source.open(warehouse, engine) as lines:
            lines.types(copy.types)
    if (info := view.definition.item_info) and warehouse.is_at_hand(info.location):
        info.read(warehouse, engine, copy.types.item)


def _expanded(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111, which fails on an unknown user

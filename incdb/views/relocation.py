"""Pointing views at data that has moved. The next refresh compares it, and mines only a change."""

from dataclasses import replace

from incdb.engine.engine import Engine
from incdb.errors import UsageError
from incdb.sources import kinds, syntax
from incdb.sources.location import Location, Move
from incdb.sources.warehouse import Warehouse
from incdb.storage.copy import CopyRecord
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.views import origin
from incdb.views import record as records
from incdb.views.record import ViewRecord
from incdb.wording import alternatives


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
        level=level and replace(level, location=_moved(move, level.location, warehouse, engine)),
        location=_moved(move, source.location, warehouse, engine),
        row_filter=source.row_filter and syntax.with_paths(source.row_filter, move.path),
    )
    if info:
        info = replace(info, location=_moved(move, info.location, warehouse, engine))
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


def _moved(move: Move, place: Location, warehouse: Warehouse, engine: Engine) -> Location:
    kind = kinds.of(place)
    if kind.is_called(move.old):
        return replace(warehouse.locate(move.new, engine), csv=place.csv)
    return kind.moved(move)

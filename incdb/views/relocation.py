"""Pointing views at data that has moved. The next refresh compares it, and mines only a change."""

from dataclasses import replace

from incdb.engine.engine import Engine
from incdb.errors import UsageError
from incdb.sources import kinds, syntax
from incdb.sources.location import Location, Move
from incdb.sources.warehouse import Warehouse
from incdb.storage.baskets import StoreRecord, store_records
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.views import catalog, origin
from incdb.views.catalog import ViewRecord
from incdb.wording import alternatives


def relocate(session: Session, move: Move) -> list[str]:
    with session.writing() as state:
        views = catalog.all_views(state)
        before = {store.id: store for store in store_records(state).all()}
        moved = [v.name for v in views if _relocate(session, state, v, before[v.store], move)]
        if not moved:
            known = [p.label for view in views for p in origin.locations(view, before[view.store])]
            known += [store.warehouse for store in before.values() if store.warehouse]
            raise UsageError(f"No view reads {move.old!r}.{alternatives(move.old, known)}")
    return sorted(moved)


def _relocate(
    session: Session, state: State, old_view: ViewRecord, old_store: StoreRecord, move: Move
) -> bool:
    """Apply the move to all that a view reads or writes, and return whether anything changed."""
    publish = old_view.definition.publish and move.path(old_view.definition.publish)
    definition = replace(old_view.definition, publish=publish)
    view = replace(old_view, definition=definition, directory=move.path(old_view.directory))
    view.identities = dict(old_view.identities)
    for location in origin.locations(old_view, old_store):
        if kinds.of(location).is_named_by(move.old):
            view.identities.pop(location.address, None)
    store = replace(old_store, warehouse=old_store.warehouse and move.path(old_store.warehouse))
    warehouse, engine = origin.chosen_warehouse(session, state, store), state.engine
    source, info = store.source, definition.item_info
    level = source.level
    store.source = replace(
        source,
        level=level and replace(level, location=_moved(move, level.location, warehouse, engine)),
        location=_moved(move, source.location, warehouse, engine),
        lookup=source.lookup.moved(move.path),
        row_filter=source.row_filter and syntax.with_paths(source.row_filter, move.path),
    )
    if info:
        info = replace(info, location=_moved(move, info.location, warehouse, engine))
        view.definition = replace(definition, item_info=info)
    if (view, store) == (old_view, old_store):
        return False
    _require_readable(origin.warehouse_of(session, state, view, store), engine, view, store)
    if store != old_store:
        store.environment = ""  # no stamp or fingerprint can be trusted: compare every line
        store_records(state).save(store)
    catalog.view_records(state).save(view)
    return True


def _require_readable(
    warehouse: Warehouse, engine: Engine, view: ViewRecord, store: StoreRecord
) -> None:
    if warehouse.is_at_hand(store.source.location):
        with store.source.open(warehouse, engine) as lines:
            lines.types(store.types)
    if (info := view.definition.item_info) and warehouse.is_at_hand(info.location):
        info.read(warehouse, engine, store.types.item)


def _moved(move: Move, location: Location, warehouse: Warehouse, engine: Engine) -> Location:
    kind = kinds.of(location)
    if kind.is_named_by(move.old):
        return replace(warehouse.locate(move.new, engine), csv=location.csv)
    return kind.moved(move)

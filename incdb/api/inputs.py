"""Refusing output that would overwrite an input, or become part of a source's folder."""

import glob
from collections.abc import Iterable, Iterator
from pathlib import Path

from incdb.errors import UsageError
from incdb.paths import covers
from incdb.storage.baskets import store_records
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.views.catalog import all_views
from incdb.views.origin import locations, paths_in


def refuse_input(target: Path, session: Session, sources: Iterable[str] = ()) -> None:
    """Fail if `target` belongs to a database, a view, a source already used, or `sources`."""
    with session.reading() as state:
        for source in sources:
            session.warehouse.locate(source, state.engine)
        used = [*_databases(session, state), *_of_views(state)]
        used += map(Path, session.warehouse.paths(state.engine))
    for address in used:
        if any(covers(read, target) for read in _with_matches(address)):
            raise UsageError(
                f"Writing {target} would change {address}, which incdb uses. Choose another file."
            )


def _databases(session: Session, state: State) -> Iterator[Path]:
    for path in filter(None, [state.path, session.warehouse.path]):
        yield from (Path(path), Path(f"{path}.wal"))


def _of_views(state: State) -> Iterator[Path]:
    for view in all_views(state):
        store = store_records(state).get(view.store)
        yield from map(Path, filter(None, [store.warehouse, view.definition.publish]))
        for location in locations(view, store):
            yield from (Path(view.directory, path) for path in paths_in(location))


def _with_matches(address: Path) -> list[Path]:
    """A glob and its matches, because a match may be a link to a file elsewhere."""
    matches = glob.glob(str(address), recursive=True)  # noqa: PTH207, the pattern may be absolute
    return [address, *map(Path, matches)]

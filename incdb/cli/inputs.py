"""The files that a command reads, which its output must never replace or join."""

import glob
from collections.abc import Iterable, Iterator
from pathlib import Path

from incdb.cli.connection import Connection
from incdb.database import Database
from incdb.errors import UsageError
from incdb.maintenance.copy import CopyRecord
from incdb.maintenance.origin import locations, paths_in
from incdb.maintenance.publish import covers
from incdb.maintenance.record import all_views
from incdb.sources.location import Location


def refuse_input(
    target: Path, db: Database, connection: Connection, sources: Iterable[str]
) -> None:
    databases = [path for path in (connection.db, connection.state) if path]
    logs = [Path(f"{path}.wal") for path in databases]
    for address in (*databases, *logs, *_used_by(db, sources)):
        if any(covers(read, target) for read in _with_matches(address.expanduser())):
            raise UsageError(
                f"Writing {target} would change {address}, which incdb uses. Choose another file."
            )


def _used_by(db: Database, sources: Iterable[str]) -> Iterator[Path]:
    """The paths behind these sources, the stored views, and the warehouse's SQL views."""
    warehouse = db._session.warehouse
    with db._session.reading() as state:
        for view in all_views(state):
            (copy,) = state.load("copies", CopyRecord, view.copy)
            yield from map(Path, filter(None, [copy.warehouse, view.definition.publish]))
            for location in locations(view, copy):
                yield from (Path(view.directory, path) for path in paths_in(location))
        with warehouse.reader(state.engine) as reader:
            selects = reader.run("SELECT sql, view_name FROM duckdb_views() WHERE NOT internal")
        given = [warehouse.locate(source, state.engine) for source in sources]
    # DuckDB stores a view's FROM 'a.parquet' in double quotes.
    given += [Location("select", text.replace('"', "'"), name) for text, name in selects]
    for location in given:
        yield from map(Path, paths_in(location))


def _with_matches(address: Path) -> list[Path]:
    """What a glob matches may be a link to somewhere else."""
    matches = glob.glob(str(address), recursive=True)  # noqa: PTH207, the pattern may be absolute
    return [address, *map(Path, matches)]

"""The files that a command reads, which its output must never replace or join."""

import glob
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path

from sqlglot import TokenType, tokenize

from incdb.cli.connection import Connection
from incdb.database import Database
from incdb.errors import UsageError
from incdb.maintenance.copy import CopyRecord
from incdb.maintenance.record import all_views
from incdb.sources.location import Location


def refuse_input(
    target: Path, db: Database, connection: Connection, sources: Iterable[str]
) -> None:
    databases = [str(path) for path in (connection.db, connection.state) if path]
    for address in (*databases, *(f"{path}.wal" for path in databases), *_read_by(db, sources)):
        if _covers(Path(address).expanduser(), target):
            raise UsageError(
                f"Writing {target} would change {address}, which incdb reads. Choose another file."
            )


def _read_by(db: Database, sources: Iterable[str]) -> Iterator[str]:
    """The paths behind these sources, the sources of all views, and the warehouse's SQL views."""
    warehouse = db._session.warehouse
    with db._session.reading() as state:
        locations = [warehouse.locate(source, state.engine) for source in sources]
        for view in all_views(state):
            (copy,) = state.load("copies", CopyRecord, view.copy)
            info = view.definition.item_info
            locations += [copy.source.location, *([info.location] if info else [])]
            yield from filter(None, [copy.warehouse])
        with warehouse.reader(state.engine) as reader:
            for (text,) in reader.run("SELECT sql FROM duckdb_views() WHERE NOT internal"):
                yield from _quoted_paths(text)
    for location in locations:
        yield from _paths(location)


def _paths(location: Location) -> list[str]:
    if location.kind == "select":
        return _quoted_paths(location.address)
    return [location.address] if location.is_files else []


def _quoted_paths(select: str) -> list[str]:
    """The quoted words that could be paths: `'sales/*.parquet'`, but not `'/'`."""
    quoted = (TokenType.STRING, TokenType.IDENTIFIER)
    texts = (token.text for token in tokenize(select, "duckdb") if token.token_type in quoted)
    return [text for text in texts if text.strip("./*") and {".", "/"} & set(text)]


def _covers(address: Path, target: Path) -> bool:
    """Whether the target is at, or in a folder at, a path or glob."""
    pattern = address.resolve()
    if "**" in str(pattern) and fnmatch(str(target), str(pattern).replace("**/", "*")):
        return True
    links = glob.glob(str(address), recursive=True)  # noqa: PTH207, the pattern may be absolute
    found = {pattern, *(Path(link).resolve() for link in links)}
    return any(place in found or place.match(str(pattern)) for place in (target, *target.parents))

"""The output folder of a Spark streaming query, in which only committed files count.

A failed or running task leaves files beside the committed ones. Spark lists the committed files in
`_spark_metadata`, in one log file for each batch: a line with a version, then a line of JSON for
each data file. Every few batches, a file such as `9.compact` replaces all the logs before it.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from urllib.parse import unquote

from incdb.errors import SourceError
from incdb.sources.files.filesystem import FileSystem
from incdb.sources.files.listing import Listing

_LOG = "_spark_metadata"
_LOG_FILE = re.compile(r"(\d+)(\.compact)?")


def uncommitted(listing: Listing, paths: Collection[str]) -> set[str]:
    """Those of a listing's `paths` that are in a sink's folder, but not in its log."""
    fs, found = listing.fs, set[str]()
    for sink in _sinks(listing):
        prefix = sink + fs.separator
        committed = _committed(fs, prefix + _LOG)
        for path in (path for path in paths if path.startswith(prefix)):
            # The log has absolute URIs. Only their endings stay valid if the sink is moved.
            ending = path[len(sink) :].replace(fs.separator, "/")
            if not any(uri.endswith(ending) for uri in committed[listing.name(path)]):
                found.add(path)
    return found


def _sinks(listing: Listing) -> Iterator[str]:
    """The folders with a Spark log: at or below the root, or above a root that is a partition."""
    yield from (folder for folder, entries in listing.folders.items() if _LOG in (entries or ()))
    folder = listing.root
    while listing.folders and "=" in listing.name(folder):
        folder = folder.rpartition(listing.fs.separator)[0]
        if listing.fs.has(folder, _LOG):
            yield folder


def _committed(fs: FileSystem, log: str) -> defaultdict[str, set[str]]:
    """The URIs of the committed files, by file name."""
    matches = filter(None, map(_LOG_FILE.fullmatch, fs.entries(log) or ()))
    names = {int(match[1]): match[0] for match in matches}
    first = max((batch for batch, name in names.items() if name.endswith(".compact")), default=0)
    committed = defaultdict[str, set[str]](set)
    for batch in range(first, max(names, default=-1) + 1):
        path = f"{log}{fs.separator}{names.get(batch, batch)}"
        with fs.open(path) as file:
            lines = file.read().splitlines()
        try:
            if lines[:1] != [b"v1"]:
                raise ValueError("its first line is not v1")
            for entry in map(json.loads, lines[1:]):
                uri = unquote(entry["path"])
                namesakes = committed[uri.rpartition("/")[2]]
                if entry["action"] == "add":
                    namesakes.add(uri)
                else:
                    namesakes.discard(uri)
        except (ValueError, KeyError, TypeError) as error:
            raise SourceError(f"Cannot read Spark's log {path}: {error}.") from error
    return committed

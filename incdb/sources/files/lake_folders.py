"""Recognising the files of a lake table, whose rows are not simply those of its Parquet files."""

import re
from collections.abc import Collection

from incdb.errors import SourceError
from incdb.sources.files.listing import Listing

DELTA_LOG = "_delta_log"

_MARKERS = {
    DELTA_LOG: ("a Delta table", "Give {folder} itself as the source."),
    ".hoodie": ("a Hudi table", "Give it as a Spark table or DataFrame."),
    "metadata/*.metadata.json*": (
        "an Iceberg table",
        "Give the PyIceberg table, or 'iceberg://CATALOG/NAMESPACE.TABLE'.",
    ),
}
"""For each entry that marks a table's folder: the kind of table, and how to give it as a source."""
_DUCKLAKE_FILE = re.compile(r"[/\\]ducklake-[0-9a-f]{8}-[-0-9a-z]+\.parquet$")


def refuse_table_files(listing: Listing, paths: Collection[str]) -> None:
    """Fail if any of a listing's `paths` belongs to a table above or below its root."""
    fs = listing.fs
    for marker, (table, advice) in _MARKERS.items():
        for folder in fs.above(listing.root):
            if fs.has(folder, marker):
                raise _refusal(folder, table, advice.format(folder=folder))
        for folder, entries in listing.folders.items():
            if marker.partition("/")[0] in (entries or ()) and fs.has(folder, marker):
                inside = folder.removesuffix(fs.separator) + fs.separator
                if any(path.startswith(inside) for path in paths):
                    raise _refusal(folder, table, advice.format(folder=folder))
    for path in paths:
        if "ducklake-" in path and _DUCKLAKE_FILE.search(path):
            advice = "Attach the DuckLake, and give the table's name."
            raise _refusal(path, "a DuckLake table", advice)


def _refusal(path: str, table: str, advice: str) -> SourceError:
    return SourceError(
        f"{path} belongs to {table}. Read as plain Parquet, its deleted and replaced rows would "
        f"count. {advice}"
    )

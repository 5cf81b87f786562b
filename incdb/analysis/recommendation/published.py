"""Reads back the Parquet file that a view has published."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pyarrow
from pyarrow import parquet

from incdb import paths
from incdb.analysis.recommendation.model import Model
from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, sql
from incdb.errors import MissingError, SourceError, UsageError
from incdb.messages import Message
from incdb.paths import PathLike
from incdb.queries.sellers import Sellers
from incdb.sources.files import access
from incdb.sources.files.object_storage import Objects
from incdb.sources.lines.roles import packed
from incdb.storage import records
from incdb.views import footer
from incdb.views.footer import Footer

_OF_RULES = ["lhs", "rhs", "count", "confidence", "lift"]
_NEEDED = {"related": ["item", "related", "score"], "rules": _OF_RULES, "next_rules": _OF_RULES}


def read(engine: Engine, path: PathLike, storage_options: object) -> Model:
    with ExitStack() as cleanup:
        about, rows = _contents(_local(path, storage_options, cleanup), str(path))
    with engine.registered(rows) as view:
        model = Model(engine, engine.make("answer", view), about.by)
    if about.query != "related":
        return model
    lists = pyarrow.Table.from_pylist(
        list(map(vars, about.bestsellers)),
        pyarrow.schema(dict.fromkeys(["segment", "items"], pyarrow.list_(pyarrow.string()))),
    )
    segment = packed([f"segment[{n}]::{model.columns[c]}" for n, c in enumerate(about.by, 1)])
    item_type = Sql(model.columns["item"])
    with engine.registered(lists) as view:
        sellers = sql(
            "analysis/recommender:published_sellers", lists=view, by_value=segment, type=item_type
        )
        return replace(model, sellers=Sellers(engine.make("sellers", sellers)))


def _local(path: PathLike, storage_options: object, cleanup: ExitStack) -> Path:
    if access.is_remote(path):
        address = access.checked(str(path), "load")
        objects = Objects(address, access.Access(storage_options))
        if objects.is_file(address):
            return Path(objects.local(objects.stamps([address]), cleanup)[address])
    elif (file := paths.checked(path, "load")).is_file():
        return file
    raise MissingError(f"There is no file {path}.")


def _contents(file: Path, label: str) -> tuple[Footer, pyarrow.Table]:
    """Read the footer and the rows through one handle, since a refresh may replace the file."""
    try:
        with file.open("rb") as stream, parquet.ParquetFile(stream) as opened:
            if (text := (opened.metadata.metadata or {}).get(footer.KEY.encode())) is None:
                raise UsageError(
                    f"{label} was not published by a view, or was by incdb 0.1. "
                    + Message(
                        "Give the view {publish}, with a Parquet file, and refresh it.", publish=...
                    )
                )
            about = records.load(Footer, text.decode())
            if about.query not in _NEEDED:
                raise UsageError(f"{label} holds {about.query}. load needs related items or rules.")
            rows = opened.read([*_NEEDED[about.query], *about.by])
            fields = [field.with_type(_with_uuids(field.type)) for field in rows.schema]
            return about, rows.cast(pyarrow.schema(fields))
    except (OSError, pyarrow.ArrowException) as error:
        raise SourceError(f"Cannot load {label} as Parquet: {error}") from error


def _with_uuids(kind: pyarrow.DataType) -> pyarrow.DataType:
    """Older versions of pyarrow read a UUID as 16 bytes, a type that DuckDB writes for no other."""
    if pyarrow.types.is_list(kind):
        return pyarrow.list_(_with_uuids(kind.value_type))
    return pyarrow.uuid() if kind == pyarrow.binary(16) else kind

"""CSV files as a relation."""

from collections.abc import Sequence

from incdb.sources.rows import FILE
from incdb.store.engine import Engine
from incdb.store.sql import Sql, Statement, join, literal, sql


def read_csv(reader: Engine, paths: list[str], keys: Sequence[str]) -> Statement:
    """Read the `keys` as text, so that `007` and `7` stay two ids."""
    folded = {key.strip().casefold() for key in keys}
    files = {"paths": literal(paths), "file": literal(FILE)}
    header = reader.columns(sql("sources/csv", **files, types=Sql("")))
    texts = join(f"{literal(c)}: 'VARCHAR'" for c in header if c.strip().casefold() in folded)
    return sql("sources/csv", **files, types=Sql(f", types = {{{texts}}}" if texts else ""))

"""CSV files as a table of text."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, Statement, join, literal, name, rows_of, sql
from incdb.errors import SourceError
from incdb.sources.listing import Partition
from incdb.sources.needs import Needs, folded
from incdb.sources.rows import FILE
from incdb.sources.text import header
from incdb.sources.text.csv_options import CsvOptions
from incdb.sources.text.decoding import decode

ITEMS = "item"
"""The only column of a file that has a basket per line."""

_END = "(end of file)"


@dataclass(frozen=True)
class Parsed:
    rows: Sql
    delimiters: set[str]


def load(reader: Engine, paths: dict[str, Partition], options: CsvOptions, needs: Needs) -> Parsed:
    """Unite the files by column name, without blank rows and the spaces around cells."""
    with TemporaryDirectory(prefix="incdb-") as folder:
        copies = {path: Path(folder) / f"{number}.csv" for number, path in enumerate(paths)}
        parts = []
        for path, copy in copies.items():
            decode(path, options.encoding, copy, needs)
            if needs.has_header:
                parts.append(_table(path, paths[path], copy, options.delimiter, needs))
            else:
                parts.append(_baskets(reader, path, copy, options.delimiter, needs))
        united = Statement(join((f"({part.rows})" for part in parts), " UNION ALL BY NAME "))
        with _named_as(copies):
            return Parsed(reader.make("csv", united), {d for p in parts for d in p.delimiters})


def _table(
    path: str, partitions: Partition, copy: Path, delimiter: str | None, needs: Needs
) -> Parsed:
    named = [c for c in needs.named if folded(c) not in map(folded, partitions)]
    found = header.find(path, _head(copy), named, delimiter, needs)
    _blank_out(copy, found.end)
    columns = [f"{_tidy(name(column))} AS {name(column)}" for column in found.names]
    constants = [
        f"{'NULL::VARCHAR' if value is None else literal(value)} AS {name(column)}"
        for column, value in partitions.items()
        if found.lacks([column])
    ]
    tidy = rows_of(_cells(copy, found.names, found.delimiter), columns=join(columns))
    filled = f"coalesce({join(map(name, found.names))}) IS NOT NULL"
    differences = (
        f"{name(column)} IS DISTINCT FROM {literal(column)}" for column in found.cells if column
    )
    is_data = f"{filled} AND ({join(differences, ' OR ')})"  # joined exports repeat the header
    rows = rows_of(tidy, is_data, join(["*", *constants, f"{literal(path)} AS {FILE}"]))
    return Parsed(rows, {found.delimiter})


def _baskets(reader: Engine, path: str, copy: Path, given: str | None, needs: Needs) -> Parsed:
    separator = given or _between_items(path, _head(copy), needs)
    delimiter = literal(separator)
    lines = sql("sources/text_lines", path=literal(str(copy)))
    most, has_quotes = reader.row(sql("sources/widest_line", lines=lines, delimiter=delimiter))
    if has_quotes:
        names = [f"cell{number}" for number in range(most)]
        lists = rows_of(_cells(copy, names, separator), columns=f"[{join(names)}] AS cells")
    else:
        lists = rows_of(lines, columns=f"string_split(line, {delimiter}) AS cells")
    rows = sql("sources/basket_lines", lists=lists, tidy=_tidy(Sql("cell")), path=literal(path))
    return Parsed(rows, {separator})


def _between_items(path: str, lines: list[str], needs: Needs) -> str:
    """With no header to tell, only a file that shows one delimiter has an evident one."""
    text = "".join(lines)
    seen = [delimiter for delimiter in header.DELIMITERS if delimiter in text]
    if not seen and ".dat" in Path(path.lower()).suffixes:
        return " "
    if len(seen) == 1 or not (seen or " " in text):
        return seen[0] if seen else ","
    choices = " or ".join(needs.option("delimiter", each) for each in seen or " ,")
    raise SourceError(f"It is unclear what separates the items in {path}. Give {choices}.")


def _cells(copy: Path, names: list[str], delimiter: str) -> Statement:
    """DuckDB lets a quote that is never closed swallow the rest, unless another one follows."""
    with copy.open("a", encoding="utf-8", newline="") as text:
        text.write(f'\n"{_END}"\n')
    return sql(
        "sources/csv",
        path=literal(str(copy)),
        columns=join(f"{literal(column)}: 'VARCHAR'" for column in names),
        delimiter=literal(delimiter),
        first=name(names[0]),
        end=literal(_END),
    )


def _tidy(cell: Sql) -> Sql:
    return Sql(f"nullif(nfc_normalize(trim({cell})), '')")


def _head(copy: Path) -> list[str]:
    with copy.open(encoding="utf-8") as text:
        return list(islice(text, header.LINES_SEARCHED))


def _blank_out(copy: Path, lines: int) -> None:
    """Empty the first lines but keep them, so that DuckDB's messages give true line numbers."""
    whole = copy.rename(copy.with_suffix(".whole"))
    with whole.open("rb") as text, copy.open("wb") as rest:
        rest.writelines(b"\n" for _ in islice(text, lines))
        shutil.copyfileobj(text, rest)
    whole.unlink()


@contextmanager
def _named_as(copies: dict[str, Path]) -> Iterator[None]:
    """DuckDB names the copy that it could not parse, and options that are not incdb's."""
    try:
        yield
    except duckdb.InvalidInputException as error:
        told = str(error)
        path = next((path for path, copy in copies.items() if str(copy) in told), "the CSV files")
        said = told.partition("Possible")[0].strip().splitlines()
        cause = " ".join(line[:200] for line in dict.fromkeys([*said[:2], *said[-1:]]))
        raise SourceError(
            f"Cannot read {path}: {cause.rstrip('.')}. Correct that line; a cell that holds the "
            "delimiter or a quote must be in quotes."
        ) from error

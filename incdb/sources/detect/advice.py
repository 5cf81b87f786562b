"""Notes on items that are read as they were given, but are probably not what the user meant."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, name, sql
from incdb.messages import Message
from incdb.sources.cells import plain_spaces


def on_spaces(items: Iterable[str]) -> Iterator[str]:
    """A note on items that differ only in spaces. Only the cells of text files are tidied."""
    spellings = defaultdict(list)
    for item in sorted(items):
        spellings[plain_spaces(item).strip()].append(item)
    if alike := [each for each in spellings.values() if len(each) > 1]:
        yield (
            "Items that differ only in the spaces around them, or in no-break spaces, count as "
            f"different items, such as {' and '.join(map(repr, alike[0]))}. If they are one, tidy "
            "them: .str.strip() in pandas, or trim() and replace() in a SELECT."
        )


def on_measurements(reader: Engine, sample: Sql, columns: Sequence[str]) -> Iterator[str]:
    """A note on numeric columns in the wide layout, where each number is an item of its own."""
    cells = join(f"{name(column)}::VARCHAR" for column in columns)
    found = reader.run(sql("sources/checks:measurements", rows=sample, cells=cells))
    if measured := [columns[place - 1] for (place,) in found]:
        yield (
            f"There are many different numbers in {', '.join(map(repr, measured))}. Each is an "
            "item of its own, so few or none are frequent. "
            + Message(
                "Put measurements into bins first, with pandas.cut or pandas.qcut, or list "
                "the other columns in {item}.",
                item=[...],
            )
        )

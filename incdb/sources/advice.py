"""Notes on items that are read as they were given, and are probably not what the user meant."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, join, name, rows_of

_MOST_CATEGORIES = 20
_FEWEST_ROWS = 5


def on_spaces(items: Iterable[str]) -> Iterator[str]:
    """Only text files lose the spaces around their cells."""
    spellings = defaultdict(list)
    for item in sorted(items):
        spellings[item.strip()].append(item)
    if twins := [each for each in spellings.values() if len(each) > 1]:
        yield (
            "Items that differ only in the spaces around them count as different items, such as "
            f"{' and '.join(map(repr, twins[0]))}. If they are one, strip them: .str.strip() in "
            "pandas, or trim() in a SELECT."
        )


def on_measurements(reader: Engine, sample: Sql, columns: Sequence[str]) -> Iterator[str]:
    """In the wide layout each number of a column is an item of its own."""
    tests = []
    for column in map(name, columns):
        numbers = f"count(DISTINCT TRY_CAST(replace({column}::VARCHAR, ',', '.') AS DOUBLE))"
        most = f"least({_MOST_CATEGORIES}, greatest(count(*) - 1, {_FEWEST_ROWS}))"
        tests.append(f"{numbers} > {most}")
    found = reader.row(rows_of(sample, columns=join(tests)))
    if measured := [column for column, is_so in zip(columns, found, strict=True) if is_so]:
        yield (
            f"There are many different numbers in {', '.join(map(repr, measured))}. Each is an "
            "item of its own, so few or none are frequent. Put measurements into bins first, "
            "with pandas.cut or pandas.qcut, or list the other columns in item=[…]."
        )

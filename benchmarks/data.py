"""The files that benchmarks read. Generated ones are made once and kept outside the checkout."""

import csv
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import duckdb

from benchmarks import quest as generator
from benchmarks.job import Files, Job
from benchmarks.quest import Quest

REAL = Path(__file__).resolve().parents[2] / "shared" / "data"
REAL_FILES = {
    "adult": "adult.parquet",
    "groceries": "groceries/baskets.parquet",
    "T10I4D100K": "fimi/T10I4D100K.parquet",
    "chess": "fimi/chess.parquet",
    "mushroom": "fimi/mushroom.parquet",
    "online_retail": "online_retail/sales/*.parquet",
}
T10I4 = Quest()
GENERATOR = Path(generator.__file__).read_text(encoding="utf-8")


class AbsentError(Exception):
    """A real data set is not there."""


@dataclass(frozen=True)
class Data:
    """A folder of generated files, each in a subfolder named for the recipe that made it."""

    folder: Path

    def quest(
        self, count: int, first: int = 0, parts: int = 1, drift: float = 0.0, quest: Quest = T10I4
    ) -> Files:
        """`parts` files of `count` baskets each, with tids that run on from `first`."""

        def part(start: int) -> Path:
            recipe = (GENERATOR, quest, count, drift)
            return self.file(f"{start:09}", recipe, lambda to: quest.write(to, count, start, drift))

        return tuple(part(first + number * count) for number in range(parts))

    def select(self, name: str, statement: str, lines: Files = ()) -> Path:
        """A file of what `statement` gives, in which `lines` is a view of those files."""

        def write(path: Path) -> None:
            with duckdb.connect() as connection:
                if lines:
                    connection.read_parquet(list(map(str, lines))).create_view("lines")
                connection.sql(statement).write_parquet(str(path))

        return self.file(name, (statement, lines), write)

    def file(self, name: str, recipe: object, write: Callable[[Path], None]) -> Path:
        """The file for a recipe, written now unless an earlier run finished it."""
        key = hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]
        path = self.folder / key / f"{name}.parquet"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write(path.with_suffix(".part"))
            path.with_suffix(".part").rename(path)
        return path


def growing(history: Files, increments: Files) -> tuple[Files, ...]:
    """The stages of a source that gains one file at a time."""
    return tuple(accumulate(((file,) for file in increments), initial=history))[1:]


def real(name: str) -> Job:
    """A real set's files and columns, still without a threshold."""
    if name == "online_retail":
        return Job(_present(REAL_FILES[name]), tid="invoice", item="stock_code")
    return Job(_present(REAL_FILES[name]))


def lowest_count(name: str) -> int:
    """The lowest threshold for which the set has a known answer."""
    rows = csv.DictReader(_present("answers.csv")[0].read_text().splitlines())
    return min(int(row["min_count"]) for row in rows if row["dataset"] == name)


def _present(pattern: str) -> Files:
    if files := tuple(sorted(REAL.glob(pattern))):
        return files
    raise AbsentError(f"{REAL / pattern} is absent")

"""The cache of generated files, and the public data sets. Both are kept outside the checkout."""

import csv
import hashlib
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir

import duckdb

from benchmarks import quest as generator
from benchmarks.job import Files, Job
from benchmarks.quest import Quest

PUBLIC = Path(__file__).resolve().parents[2] / "shared" / "data"
PUBLIC_FILES = {
    "adult": "adult.parquet",
    "groceries": "groceries/baskets.parquet",
    "T10I4D100K": "fimi/T10I4D100K.parquet",
    "chess": "fimi/chess.parquet",
    "mushroom": "fimi/mushroom.parquet",
    "online_retail": "online_retail/sales/*.parquet",
    "coop": "coop/sales.parquet",
}
T10I4 = Quest()
QUEST_SUPPORT = 0.002
GENERATOR = Path(generator.__file__).read_text(encoding="utf-8")


class AbsentError(Exception):
    """A data set or a program that a benchmark needs is missing, so the benchmark is skipped."""


def connect() -> duckdb.DuckDBPyConnection:
    """A connection for the harness's own work."""
    spill = str(Path(gettempdir()) / "incdb-benchmarks-spill")
    config = {"autoinstall_known_extensions": "false", "temp_directory": spill}
    connection = duckdb.connect(config=config)
    connection.execute("SET enable_progress_bar = false")  # it would be printed into the table
    return connection


@dataclass(frozen=True)
class Data:
    """A folder of generated files, in subfolders named by a hash of the recipe that made them."""

    folder: Path
    scale: float

    def cached(self, recipe: object, write: Callable[[Path], object]) -> Files:
        """The files that `write` puts in a folder. It is not called if an earlier run finished."""
        folder = self.folder / hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]
        if not folder.exists():
            unfinished = folder.with_suffix(".part")
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            write(unfinished)
            unfinished.rename(folder)
        return tuple(sorted(folder.iterdir()))

    def select(self, name: str, statement: str, lines: Files = ()) -> Path:
        """A Parquet file of the statement's rows. It can read the files `lines` as `lines`."""

        def write(folder: Path) -> None:
            with connect() as connection:
                if lines:
                    connection.read_parquet(list(map(str, lines))).create_view("lines")
                connection.sql(statement).write_parquet(str(folder / f"{name}.parquet"))

        return self.cached((name, statement, lines), write)[0]

    def rewrite(self, files: Files, statement: str) -> Files:
        """Apply `select` to each file separately."""
        return tuple(self.select(file.stem, statement, (file,)) for file in files)

    def split(self, lines: Files, key: str, suffix: str = "parquet") -> Files:
        """The same lines in one Parquet or CSV file per value of the SQL expression `key`."""

        def write(folder: Path) -> None:
            with connect() as connection:
                source = connection.read_parquet(list(map(str, lines)))
                rows = source.select(f"*, {key} AS part").order("part, tid").to_arrow_table()
                sizes = connection.from_arrow(rows).aggregate("part, count(*)").order("part")
                start = 0
                for number, (_, size) in enumerate(sizes.fetchall()):
                    part = connection.from_arrow(rows.slice(start, size).drop_columns("part"))
                    getattr(part, f"write_{suffix}")(str(folder / f"{number:05}.{suffix}"))
                    start += size

        return self.cached((lines, key, suffix), write)

    def quest(
        self, count: int, first: int = 0, parts: int = 1, drift: float = 0.0, quest: Quest = T10I4
    ) -> Files:
        """`parts` files of `count` Quest baskets each, with consecutive tids from `first`."""

        def part(start: int) -> Path:
            return self.cached(
                (GENERATOR, quest, count, start, drift),
                lambda folder: quest.write(folder / f"{start:09}.parquet", count, start, drift),
            )[0]

        return tuple(part(first + number * count) for number in range(parts))

    def quest_job(self, baskets: int) -> Job:
        """The itemsets of this many Quest T10.I4 baskets, in ten files."""
        return Job(self.quest(baskets // 10, parts=10)).given(min_support=QUEST_SUPPORT)


def public(name: str) -> Job:
    """A public data set's files and columns, without a threshold."""
    job = Job(public_files(PUBLIC_FILES[name]))
    return job.given(tid="invoice", item="stock_code") if name == "online_retail" else job


def at_known_count(name: str) -> Job:
    """A public data set at the lowest threshold for which its answer is known."""
    rows = csv.DictReader(public_files("answers.csv")[0].read_text().splitlines())
    count = min(int(row["min_count"]) for row in rows if row["dataset"] == name)
    return public(name).given(min_count=count)


def public_files(pattern: str) -> Files:
    if files := tuple(sorted(PUBLIC.glob(pattern))):
        return files
    raise AbsentError(f"../shared/data/{pattern} is absent")

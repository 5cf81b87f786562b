"""A shop whose data keeps arriving, a clock to set, and other processes to get in the way."""

import multiprocessing
import random
import subprocess
import sys
from contextlib import contextmanager
from datetime import datetime, timedelta

import brute
import duckdb
import pyarrow.parquet as pq
from helpers import itemsets_of, lines

import incdb

SUPPORT = 0.1

processes = multiprocessing.get_context("forkserver")
processes.set_forkserver_preload(["incdb", "pandas", "pyarrow.dataset", "pytest"])


class Clock:
    def __init__(self, time="2024-01-01 00:00Z"):
        self.time = datetime.fromisoformat(time)

    def __call__(self):
        return self.time

    def pass_(self, **length):
        self.time += timedelta(**length)


class Shop:
    """Baskets in Parquet files under `sales`, with the views in the file `state`."""

    def __init__(self, folder, seed=0):
        self.folder, self.rng, self.baskets = folder, random.Random(seed), []
        self.sales, self.state = folder / "sales", folder / "state.duckdb"
        self.published = folder / "often.parquet"
        self.sales.mkdir(parents=True)
        self.deliver(60)

    def draw(self, size):
        """The next baskets' lines. Tastes change, so that the answer does."""
        liked = self.rng.sample("ABCDEFGHIJ", 6)
        new = [self.rng.sample(liked, self.rng.randint(1, 4)) for _ in range(size)]
        self.baskets += new
        return lines(new, len(self.baskets) - size + 1)

    def deliver(self, size=20):
        draft, path = self.sales / ".draft", self.sales / f"{len(self.baskets):06}.parquet"
        pq.write_table(self.draw(size), draft)
        return draft.rename(path)

    def answer(self):
        return brute.itemsets(self.baskets, SUPPORT)

    def connect(self, **options):
        return incdb.connect(state=self.state, **options)

    def create(self, db, name="often", source=None, **settings):
        return often(db, source or self.sales).materialize(name, **settings)

    def stored(self):
        """The view as any SQL client sees it."""
        with duckdb.connect(self.state, read_only=True) as con:
            return itemsets_of(con.sql("from incdb.often"))

    def check_next_refresh(self, db):
        view = db.view("often")
        view.refresh()
        assert (itemsets_of(view), view.baskets) == (self.answer(), len(self.baskets))


def often(db, source="sales"):
    return db.baskets(source, tid="tid", item="item", time="ts").itemsets(SUPPORT)


def published(path):
    return {tuple(row["itemset"]): row["count"] for row in pq.read_table(path).to_pylist()}


def load(path, rows, table="sales"):
    """Append to a warehouse's table, as a loader would."""
    with duckdb.connect(path) as con:
        con.execute(f"create table if not exists {table} (tid integer, item text, ts timestamp)")
        con.from_arrow(rows).insert_into(table)


def in_another_process(function, *arguments):
    with processes.Pool(1) as pool:
        return pool.apply(function, arguments)


@contextmanager
def held(path):
    """Another process has the file open for writing, until its `stdin` is closed."""
    hold = "import duckdb,sys; c = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold, path], **pipes) as holder:
        holder.stdout.readline()
        yield holder

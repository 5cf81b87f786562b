"""The places in which the stateful test keeps a warehouse: one class for each kind of source.

To add a kind, subclass `Store` in a test file of your own and hand it to `follower.follow`.
"""

import csv
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from traits import SHAPES

import incdb


class Store:
    """The rows come in numbered parts, such as files. The column `part` has each row's number."""

    shapes = tuple(SHAPES)
    source = None
    """The first argument of `baskets`."""

    def __init__(self, rng, folder, traits):
        self.rng, self.folder, self.traits = rng, folder, traits
        self.item_info = str(folder / "products.parquet")

    @classmethod
    def fit(cls, traits):
        """The traits, with those changed that this kind cannot have."""
        return traits

    def write(self, part, rows):
        """Put an Arrow table in the part's place, or remove the part if `rows` is None."""
        raise NotImplementedError

    def scan(self):
        """Every row as a dict, read without incdb. The right answer is worked out from these."""
        raise NotImplementedError

    def write_info(self, rows):
        pq.write_table(rows, self.item_info)

    def connect(self, **options):
        state, threads = self.folder / "state.duckdb", self.traits.threads
        self.db = incdb.connect(state=state, threads=threads, **options)
        return self.db

    def configure(self, statement):
        """Run a SET where a user would."""
        self.db.sql(statement)

    def refresh(self, view, strategy):
        return view.refresh(strategy)

    def close(self):
        self.db.close()


class Table(Store):
    """A table on the caller's connection, with the views beside it."""

    source = "sales"

    def __init__(self, rng, folder, traits):
        super().__init__(rng, folder, traits)
        self.path, self.item_info = folder / "shop.duckdb", "products"

    def write(self, part, rows):
        self.replace("sales", f"part = {part}", rows)

    def write_info(self, rows):
        self.replace("products", "true", rows)

    def replace(self, table, condition, rows):
        with self.loader() as con:
            if rows is not None:
                con.execute(f"create table if not exists {table} as from rows limit 0")
            con.execute(f"delete from {table} where {condition}")
            if rows is not None:
                con.execute(f"insert into {table} from rows")

    def scan(self):
        with self.loader() as con:
            return con.sql("from sales").to_arrow_table().to_pylist()

    def loader(self):
        return self.con.cursor()

    def connect(self, **options):
        self.con = duckdb.connect(self.path)
        self.con.execute(f"set threads = {self.traits.threads}")
        self.db = incdb.connect(self.con, **options)
        return self.db

    def configure(self, statement):
        self.con.execute(statement)

    def close(self):
        self.db.close()
        self.con.close()


class Select(Table):
    source = "select * exclude (part) from sales where part >= 0"


class TableApart(Table):
    """A table in a file that a loader opens between refreshes, with the views in `state=`."""

    configure, close = Store.configure, Store.close

    @contextmanager
    def loader(self):
        with duckdb.connect(self.path, config={"threads": 1}) as con:
            yield con

    def connect(self, **options):
        with self.loader():
            pass
        return Store.connect(self, database=self.path, **options)


class Parquet(Store):
    """A folder with a file for each part."""

    suffix = "parquet"

    def __init__(self, rng, folder, traits):
        super().__init__(rng, folder, traits)
        self.source = str(folder / "sales")

    def path(self, part):
        return self.folder / "sales" / f"part-{part}.{self.suffix}"

    def write(self, part, rows):
        path = self.path(part)
        path.parent.mkdir(parents=True, exist_ok=True)
        if rows is None:
            path.unlink()
        else:
            self.write_file(path, rows)

    def write_file(self, path, rows):
        if self.traits.varies_schemas:
            pq.write_table(varied(self.rng, rows), path, row_group_size=self.rng.choice([5, 999]))
        else:
            pq.write_table(rows, path)

    def scan(self):
        paths = sorted((self.folder / "sales").rglob(f"part-*.{self.suffix}"))
        return [row for path in paths for row in self.scan_file(path)]

    def scan_file(self, path):
        return parquet_rows(path.read_bytes())


class Hive(Parquet):
    def path(self, part):
        return self.folder / "sales" / f"region={part % 3}" / f"part-{part}.parquet"


class Glob(Hive):
    def __init__(self, rng, folder, traits):
        super().__init__(rng, folder, traits)
        self.source = str(folder / "sales" / "**" / "*.parquet")


class Csv(Parquet):
    shapes, suffix = ("lines", "composite tid"), "csv"

    @classmethod
    def fit(cls, traits):
        """Ids are read as text, and lose their spaces."""
        return replace(
            traits,
            tids=traits.tids.replace("awkward", "colliding").replace("double", "decimal"),
            items="colliding text" if "text" in traits.items else "letters",
            segments=traits.segments and "letters",
            time="timestamp",
        )

    def write_file(self, path, rows):
        names = [name for name in rows.column_names if name != "items"]
        if self.traits.varies_schemas:
            self.rng.shuffle(names)
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, names, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows.to_pylist())

    def scan_file(self, path):
        types = {"ts": datetime.fromisoformat, "quantity": int}
        with path.open(newline="") as file:
            return [
                {name: types.get(name, str)(cell) if cell else None for name, cell in row.items()}
                for row in csv.DictReader(file)
            ]


class Frame(Store):
    """An Arrow table, which each refresh is handed anew."""

    def __init__(self, rng, folder, traits):
        super().__init__(rng, folder, traits)
        self.parts = {}

    def write(self, part, rows):
        self.parts[part] = self.traits.schema().empty_table() if rows is None else rows
        self.source = pa.concat_tables(self.parts.values())

    def scan(self):
        return self.source.to_pylist()

    def refresh(self, view, strategy):
        return view.refresh(strategy, source=self.source)


@lru_cache(maxsize=256)
def parquet_rows(content):
    rows = pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
    return rows.rename_columns([name.lower() for name in rows.column_names]).to_pylist()


def varied(rng, rows):
    """The same values, as another writer might have stored them."""
    columns = {"remark": pa.nulls(len(rows), rng.choice([pa.string(), pa.int8()]))}
    for name in rng.sample(rows.column_names, rows.num_columns):
        columns[name.upper() if rng.random() < 0.1 else name] = recast(rng, rows[name])
    return pa.table(columns).drop_columns(["remark"] * rng.randint(0, 1))


def recast(rng, column):
    if pa.types.is_signed_integer(column.type):
        widest = max(map(abs, column.drop_null().to_pylist()), default=0)
        types = [t for t in (pa.int16(), pa.int32()) if widest < 2 ** (t.bit_width - 1)]
        return column.cast(rng.choice([*types, pa.int64()]))
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp(rng.choice(["ms", "us"]), column.type.tz))
    return column


STORES = [Table, Parquet, Hive]
EVERY_STORE = [Table, Parquet, Select, Hive, TableApart, Csv, Glob, Frame]

"""A warehouse that changes at random, held both as Python rows and as tables or Parquet files."""

from collections import defaultdict
from datetime import datetime, timedelta
from itertools import count
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from helpers import START
from random_constraints import ITEMS, info_table, random_attributes, random_info
from random_queries import random_basket

import incdb

STORES = ["table", "parquet", "hive"]
SHAPES = {
    "lines": {"tid": "tid", "item": "item"},
    "composite tid": {"tid": ["till", "receipt"], "item": "item"},
    "lists": {"tid": "tid", "item": "items"},
    "lists without tid": {"item": "items"},
}
SCHEMA = pa.schema(
    {
        "tid": pa.int64(),
        "till": pa.string(),
        "receipt": pa.int32(),
        "item": pa.string(),
        "items": pa.list_(pa.string()),
        "ts": pa.timestamp("us"),
        "quantity": pa.int32(),
        "file": pa.int32(),
    }
)
TICK = timedelta(hours=12)  # so coarse that lines often lie on a window's edge
CHANGES = {
    "append": 12,
    "delete_baskets": 3,
    "delete_line": 2,
    "correct_line": 3,
    "late_line": 3,
    "repeat_line": 1,
    "move_line_in_time": 1,
    "swap_items": 1,
    "back_date": 2,
    "odd_lines": 1,
    "new_item": 1,
    "drift": 1,
    "remove_file": 1,
    "remove_newest": 1,
    "compact": 1,
    "edit_info": 2,
    "empty": 0.4,
    "rest": 1,
}


class Row(NamedTuple):
    tid: int | None
    items: tuple  # one item, unless the source has a list column
    ts: datetime | None
    quantity: int
    file: int

    def record(self):
        key = {} if self.tid is None else {"till": f"t{self.tid % 3}", "receipt": self.tid // 3}
        return {**self._asdict(), **key, "item": self.items[0] if self.items else None}


class Warehouse:
    def __init__(self, rng, folder, store, shape, **connecting):
        self.connecting = connecting
        self.rng, self.folder, self.store, self.columns = rng, folder, store, SHAPES[shape]
        self.row_filter = rng.choice([None, "quantity > 0"])
        self.max_size = rng.choice([None, None, 4])
        self.info, self.items = random_info(rng), list(ITEMS[:7])
        self.tids, self.files, self.now = count(1), count(1), START + 4 * TICK
        self.rows, self.written, self.written_info = [], {}, None
        for _ in range(12):
            self.append()
        self.open()
        self.write()

    # What incdb sees

    def open(self):
        if self.store == "table":
            self.con = duckdb.connect(self.folder / "shop.duckdb", config={"threads": 1})
            self.db = incdb.connect(self.con)
        else:
            self.db = incdb.connect(
                state=self.folder / "state.duckdb", threads=1, **self.connecting
            )

    def close(self):
        self.db.close()
        if self.store == "table":
            self.con.close()

    def source(self):
        in_files = self.store != "table"
        return self.db.baskets(
            str(self.folder / "sales") if in_files else "sales",
            item_info=str(self.folder / "products.parquet") if in_files else "products",
            item_key="item",
            time="ts",
            row_filter=self.row_filter,
            max_size=self.max_size,
            **self.columns,
        )

    def write(self):
        """Write the files, or the parts of the table, whose rows have changed."""
        files = defaultdict(list, {} if self.rows else {0: []})
        for row in self.rows:
            files[row.file].append(row)
        for file in sorted(files.keys() | self.written.keys()):
            if files.get(file) != self.written.get(file):
                rows = pa.Table.from_pylist([row.record() for row in files.get(file, [])], SCHEMA)
                if self.store == "table":
                    self.replace_rows("sales", f"file = {file}", rows)
                elif file in files:
                    pq.write_table(rows, self.path(file))
                else:
                    self.path(file).unlink()
        if self.info != self.written_info:
            if self.store == "table":
                self.replace_rows("products", "true", info_table(self.info))
            else:
                pq.write_table(info_table(self.info), self.folder / "products.parquet")
        self.written, self.written_info = files, self.info

    def replace_rows(self, table, condition, rows):
        self.con.register("incoming", rows)
        self.con.execute(f"create table if not exists {table} as from incoming limit 0")
        self.con.execute(f"delete from {table} where {condition}")
        self.con.execute(f"insert into {table} from incoming")
        self.con.unregister("incoming")

    def path(self, file):
        folder = self.folder / "sales" / (f"region={file % 3}" if self.store == "hive" else "")
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"part-{file}.parquet"

    # What it should make of it

    def baskets(self, days=None):
        """{tid: items}, within a window of so many days."""
        rows = [row for row in self.rows if row.quantity > 0 or not self.row_filter]
        if days:
            edge = max((row.ts for row in rows if row.ts), default=START) - timedelta(days)
            rows = [row for row in rows if row.ts and row.ts > edge]
        found = defaultdict(set)
        for number, row in enumerate(rows):
            tid = row.tid if "tid" in self.columns else number
            if tid is not None:
                found[tid] |= set(row.items) - {None}
        return {tid: s for tid, s in found.items() if len(s) <= (self.max_size or len(s))}

    # Changes

    def change(self):
        """Make one change, and say which."""
        (name,) = self.rng.choices(list(CHANGES), list(CHANGES.values()))
        name = name if any(row.tid for row in self.rows) else "refill"
        getattr(self, name)()
        self.write()
        return name

    def add_baskets(self, size, ts, file):
        for _ in range(size):
            tid, items = next(self.tids), tuple(random_basket(self.rng, self.items))
            parts = [items] if self.columns["item"] == "items" else [(i,) for i in items] or [()]
            self.rows += [Row(tid, part, ts, self.quantity(), file) for part in parts]

    def quantity(self):
        return -1 if self.rng.random() < 0.08 else 1

    def some_row(self):
        return self.rng.choice([row for row in self.rows if row.tid])

    def some_file(self):
        return self.rng.choice([next(self.files), self.some_row().file])

    def some_time(self):
        return START + TICK * self.rng.randint(0, (self.now - START) // TICK)

    def some_item(self):
        return (self.rng.choice(self.items),)

    def edit(self, row, **values):
        self.rows[self.rows.index(row)] = row._replace(**values)

    def append(self):
        self.now += TICK * self.rng.randint(0, 3)
        self.add_baskets(self.rng.randint(1, 6), self.now, next(self.files))

    def refill(self):
        for _ in range(8):
            self.append()

    def back_date(self):
        self.add_baskets(self.rng.randint(1, 3), self.some_time(), self.some_file())

    def delete_baskets(self):
        tids = {self.some_row().tid for _ in range(self.rng.randint(1, 3))}
        self.rows = [row for row in self.rows if row.tid not in tids]

    def delete_line(self):
        self.rows.remove(self.some_row())

    def correct_line(self):
        row = self.some_row()
        if self.rng.random() < 0.3:
            self.edit(row, quantity=-row.quantity)
        else:
            self.edit(row, items=self.some_item() + row.items[1:])

    def late_line(self):
        row = self.some_row()
        ts = self.rng.choice([row.ts, self.now])
        self.rows.append(Row(row.tid, self.some_item(), ts, 1, self.some_file()))

    def repeat_line(self):
        self.rows.append(self.some_row()._replace(file=self.some_file()))

    def move_line_in_time(self):
        self.edit(self.some_row(), ts=self.some_time())

    def swap_items(self):
        """A change that leaves every column's values, taken alone, as they were."""
        one, other = self.some_row(), self.some_row()
        if one != other:
            self.edit(one, items=other.items)
            self.edit(other, items=one.items)

    def odd_lines(self):
        """Lines without a tid, without a time and without an item."""
        file = self.some_file()
        self.rows += [
            Row(None, self.some_item(), START, 1, file),
            Row(self.some_row().tid, self.some_item(), None, 1, file),
            Row(next(self.tids), (None,), self.now, 1, file),
        ]

    def new_item(self):
        self.items = [*ITEMS[len(self.items) :][:1], *self.items]
        self.append()

    def drift(self):
        self.rng.shuffle(self.items)
        self.append()

    def remove_file(self):
        file = self.some_row().file
        self.rows = [row for row in self.rows if row.file != file]

    def remove_newest(self):
        """Windows move back."""
        newest = max(row.ts or START for row in self.rows)
        self.rows = [row for row in self.rows if (row.ts or START) < newest - TICK]

    def compact(self):
        files, into = {self.some_row().file for _ in range(4)}, self.some_file()
        self.rows = [row._replace(file=into) if row.file in files else row for row in self.rows]

    def edit_info(self):
        item = self.rng.choice(self.items)
        self.info = {other: row for other, row in self.info.items() if other != item}
        if self.rng.random() < 0.85:
            self.info[item] = random_attributes(self.rng)

    def empty(self):
        self.rows = []

    def rest(self):
        """Nothing happens."""

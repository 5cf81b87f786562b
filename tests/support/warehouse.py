"""A warehouse that changes at random, and the baskets that incdb should find in it."""

import os
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from fractions import Fraction
from itertools import count
from typing import NamedTuple

import pyarrow as pa
from helpers import START
from random_constraints import ITEMS, info_table, random_attributes, random_info
from random_queries import random_basket
from stores import STORES
from traits import FILTERS, SETTINGS, SHAPES, VALUES, Traits

import incdb

__all__ = ["SHAPES", "STORES", "Warehouse"]

TICK = timedelta(hours=12)  # so coarse that lines often lie on a window's edge
CHANGES = {
    "append": 12,
    "delete_baskets": 3,
    "delete_line": 2,
    "correct_line": 3,
    "late_line": 3,
    "repeat_line": 1,
    "move_line_in_time": 1,
    "mistype_year": 1.5,
    "swap_items": 1,
    "move_to_segment": 1,
    "change_value": 1,
    "change_owner": 1,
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
    """A line, with numbers in place of the values of its tid and segment."""

    tid: int | None
    items: tuple  # one item, unless the source has a list column
    ts: datetime | None
    quantity: int
    file: int
    segment: int | None
    owner: int = 0
    """Moves its basket to another customer and another channel."""


class Basket(set):
    """A basket's items. `lines` has its rows, as the store gave them."""

    def __init__(self):
        self.lines = []


class Warehouse:
    def __init__(self, rng, folder, store, shape, traits=None, **connecting):
        """`store` is a class from stores.py, and `connecting` goes to `incdb.connect`."""
        self.rng, self.connecting, self.columns = rng, connecting, SHAPES[shape]
        self.traits = traits = store.fit(traits or Traits.plain(rng))
        self.store = store(rng, folder, traits)
        self.catalog = [VALUES[traits.items].value(n) for n in range(len(ITEMS))]
        self.info, self.items = random_info(rng, self.catalog), self.catalog[:7]
        self.tids, self.files, self.now = count(1), count(1), START + 4 * TICK
        self.rows, self.written, self.written_info = [], {}, None
        self.settings = {name: values[0] for name, values in SETTINGS.items()}
        for _ in range(12):
            self.append()
        self.open()
        self.write()

    # What incdb sees

    def open(self):
        self.db = self.store.connect(**self.connecting)
        self.configure()

    def configure(self):
        """Views that exist must go on as they were made."""
        if self.traits.varies_settings:
            self.settings = {name: self.rng.choice(values) for name, values in SETTINGS.items()}
        self.store.configure("; ".join(f"set {k} = {v!r}" for k, v in self.settings.items()))

    def close(self):
        self.store.close()

    def source(self, **columns):
        if "INCDB_STEPS" in os.environ and self.columns == SHAPES["lists"]:
            # Few baskets have a second row here, so in a long run some later file has only one such
            # basket, whose second row has no time. A refresh rightly refuses that as ambiguous.
            return self._source(**columns, fill_down=[])
        try:
            return self._source(**columns)
        except incdb.SourceError as error:  # by chance, NULLs may look like those of an export
            if "fill_down=[]" not in str(error):
                raise
            return self._source(**columns, fill_down=[])

    def _source(self, **columns):
        return self.db.baskets(
            self.store.source,
            item_info=self.store.item_info,
            item_key="item",
            time="ts",
            row_filter=self.traits.row_filter,
            max_size=self.traits.max_size,
            **self.columns | columns,
        )

    def write(self):
        """Write the parts whose rows have changed, and read the source back."""
        files, schema = defaultdict(list, {} if self.rows else {0: []}), self.traits.schema()
        for row in self.rows:
            files[row.file].append(row)
        for file in sorted(files.keys() | self.written.keys()):
            if files.get(file) != self.written.get(file):
                rows = pa.Table.from_pylist(list(map(self.record, files.get(file, []))), schema)
                self.store.write(file, rows if file in files else None)
        if self.info != self.written_info:
            self.store.write_info(info_table(self.info, schema.field("item").type))
        self.written, self.written_info, self.lines = files, self.info, self.store.scan()

    def record(self, row):
        def value(kind, number):
            found = None if number is None else VALUES[kind].value(number)
            return -found if kind == "double" and found == 0 and row.file % 2 else found

        def tid(number):
            found = value(self.traits.tids, number)
            return "-" if found == "" else found  # a blank tid is a missing one

        number = row.tid and row.tid - 1
        return {
            "tid": tid(number),
            "till": row.tid and f"t{number % 3}",
            "receipt": tid(number and number // 3),
            "item": row.items[0] if row.items else None,
            "items": row.items,
            "ts": row.ts,
            "store": value(self.traits.segments or "counted", row.segment),
            "customer": row.tid and ((row.tid * 7 + row.owner) % 11 or None),
            "channel": row.tid and [None, "web", "shop"][(row.tid + row.owner) % 3],
            "quantity": row.quantity,
            "status": {-1: "void", 1: "Sold"}.get(row.quantity, "sold"),
            "part": row.file,
        }

    # What it should make of it

    def baskets(self, days=None, by=None, settings=None, only_due=False):
        """{(segment, tid): Basket}, within a window of so many days."""
        found, most = self.baskets_of_any_size(days, by, settings, only_due), self.traits.max_size
        return {
            key: basket for key, basket in found.items() if len(basket) <= (most or len(basket))
        }

    def split_share(self, **seen):
        """The share of the baskets that have lines in several segments."""
        parts = Counter(tid for _, tid in self.baskets_of_any_size(**seen))
        return Fraction(sum(number > 1 for number in parts.values()), len(parts) or 1)

    def baskets_of_any_size(self, days, by, settings, only_due=False):
        keep = FILTERS[self.traits.row_filter]
        lines = [line for line in self.lines if keep(line, settings or self.settings)]
        if days:
            lines = [line for line in lines if line["ts"]]
            lines = [line for line in lines if line["ts"].year < 2099] or lines
            newest = max((line["ts"] for line in lines), default=None)
            lines = [line for line in lines if line["ts"] > newest - timedelta(days)]
        elif only_due and any(line["ts"] and line["ts"].year < 2099 for line in lines):
            lines = [line for line in lines if not line["ts"] or line["ts"].year < 2099]
        found, names = defaultdict(Basket), self.columns.get("tid", [])
        for number, line in enumerate(lines):
            tid = [line[name] for name in ([names] if isinstance(names, str) else names)]
            if None not in tid:
                basket = found[line[by] if by else None, tuple(tid) or number]
                basket.lines.append(line)
                basket.update(line["items"] if self.columns["item"] == "items" else [line["item"]])
                basket.discard(None)
        return found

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
            segment = self.some_segment()
            self.rows += [Row(tid, part, ts, self.quantity(), file, segment) for part in parts]

    def quantity(self):
        return self.rng.choices([-1, 1, 2], [1, 2, 9])[0]

    def some_segment(self):
        return self.rng.choices([0, 1, None], [3, 2, 1])[0]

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
            self.edit(row, quantity=-1 if row.quantity > 0 else 2)
        else:
            self.edit(row, items=self.some_item() + row.items[1:])

    def late_line(self):
        row = self.some_row()
        ts = self.rng.choice([row.ts, self.now])
        self.rows.append(
            row._replace(items=self.some_item(), ts=ts, quantity=2, file=self.some_file())
        )

    def repeat_line(self):
        self.rows.append(self.some_row()._replace(file=self.some_file()))

    def move_line_in_time(self):
        self.edit(self.some_row(), ts=self.some_time())

    def mistype_year(self):
        """Such a line neither moves a window nor lies in it, unless all lines are such."""
        if self.traits.has_typos:
            self.edit(self.some_row(), ts=self.some_time().replace(year=2099))

    def swap_items(self):
        """A change that leaves every column's values, taken alone, as they were."""
        one, other = self.some_row(), self.some_row()
        if one != other:
            self.edit(one, items=other.items)
            self.edit(other, items=one.items)

    def move_to_segment(self):
        """The basket may then lie in two."""
        self.edit(self.some_row(), segment=self.rng.choice([0, 1, 2, None]))

    def change_value(self):
        row = self.some_row()
        self.edit(row, quantity=row.quantity + 1 if row.quantity > 1 else row.quantity * 3)

    def change_owner(self):
        tid, owner = self.some_row().tid, self.rng.randint(1, 10)
        self.rows = [row._replace(owner=owner) if row.tid == tid else row for row in self.rows]

    def odd_lines(self):
        """Lines without a tid, without a time and without an item."""
        file = self.some_file()
        self.rows += [
            Row(None, self.some_item(), START, 2, file, 0),
            self.some_row()._replace(
                items=self.some_item(), ts=None, quantity=2, file=file, segment=0
            ),
            Row(next(self.tids), (None,), self.now, 2, file, 0),
        ]

    def new_item(self):
        self.items = [*self.catalog[len(self.items) :][:1], *self.items]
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

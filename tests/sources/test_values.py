"""No value changes on its way from a file or a frame."""

from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, sets

import incdb

BIG = 202401010000000001
MANY = 5000


def query(db, source, **options):
    return db.baskets(source, **{"tid": "tid", "item": "item"} | options).itemsets(min_count=1)


def found(db, source, **options):
    return itemsets_of(query(db, source, **options))


def write(path, tids, items):
    pq.write_table(pa.table({"tid": tids, "item": list(items)}), path)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pa.array([BIG, BIG + 1, BIG + 2]), pa.array([7.0])),
        (pa.array([BIG, BIG + 1, BIG + 2], "uint64"), pa.array([7.0], "float32")),
        (pa.array([Decimal(f"{BIG}.{n}") for n in range(3)]), pa.array([7.0])),
        (pa.array(["5", "6", "7"]), pa.array([7.0])),
    ],
)
def test_ids_that_no_one_type_holds_are_refused(first, second, db, tmp_path):
    write(tmp_path / "a.parquet", first, "ABC")
    view = query(db, tmp_path).materialize("v")
    write(tmp_path / "b.parquet", second, "D")
    with pytest.raises(incdb.SourceError, match=r"b\.parquet"):
        found(db, tmp_path)
    with pytest.raises(incdb.SourceError, match="'tid'"):
        view.refresh()
    assert itemsets_of(view) == sets(A=1, B=1, C=1)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pa.array([2**24, 2**24 + 1], "int32"), pa.array([2.0**24], "float32")),
        (pa.array([1, 2], "int64"), pa.array([1.0])),
        (pa.array([1, 2**63], "uint64"), pa.array([1], "int8")),
        (pa.array(["1", "01"]), pa.array([1])),
    ],
)
def test_ids_that_one_type_holds_are_united(first, second, db, tmp_path):
    write(tmp_path / "a.parquet", first, "AB")
    write(tmp_path / "b.parquet", second, "C")
    assert found(db, tmp_path) == sets(A=1, B=1, C=1, AC=1)


def objects(common, odd):
    """The odd value is where a sample misses it."""
    return pd.Series([common, odd, *[common] * (MANY - 2)], dtype=object)


@pytest.mark.parametrize(
    ("common", "odd", "condition"),
    [
        (Decimal("1.0"), Decimal("0.04"), "x = 0.04"),
        (Decimal("1.5"), Decimal(10**20), f"x = {10**20}"),
        (Decimal(1), 0.1, "x = 0.1"),
        (1, 0.4, "x = 0.4"),
        (1, 2**70, f"x = {2**70}"),
        (0.5, BIG, f"x = {BIG} and x != {BIG + 1}"),
        (np.int8(1), 300, "x = 300"),
        (True, 2, "x = 2"),
        (date(2024, 1, 1), datetime(2024, 1, 1, 12), "hour(x) = 12"),
        (None, "a", "x = 'a'"),
        (1, "a", "x = 'a'"),
        ({"a": 1}, {"a": 1.4}, "x.a = 1.4"),
        ({"a": 1}, {"a": 1, "b": 2}, "x.b = 2"),
        ([1], [1.4], "x[1] = 1.4"),
        (UUID(int=1), UUID(int=2), f"x = uuid '{UUID(int=2)}'"),
        *[(common, odd, "x is null") for common in ("a", 1) for odd in (pd.NA, pd.NaT, np.nan)],
    ],
)
def test_a_column_of_objects_is_judged_by_all_of_them(common, odd, condition, db):
    frame = pd.DataFrame({"tid": range(MANY), "item": "A", "x": objects(common, odd)})
    assert found(db, frame, row_filter=condition) == sets(A=1)


def test_a_list_keeps_its_odd_items(db):
    items = found(db, pd.DataFrame({"item": objects([1, 2], [2.5, 1.4])}), tid=None)
    usual, odd = {(1,), (2,), (1, 2)}, {(1.4,), (2.5,), (1.4, 2.5)}
    assert items == dict.fromkeys(usual, MANY - 1) | dict.fromkeys(odd, 1)


def test_categories_are_judged_by_all_of_them(db):
    prices = objects(Decimal("1.0"), Decimal("0.04")).astype("category")
    frame = pd.DataFrame({"tid": range(MANY), "item": "A", "price": prices})
    assert found(db, frame, row_filter="price > 0") == sets(A=MANY)


def test_times_with_and_without_a_zone_are_refused_only_if_they_are_read(db):
    times = objects(datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=UTC))
    frame = pd.DataFrame({"tid": range(MANY), "item": "A", "ts": times})
    assert found(db, frame) == sets(A=MANY)
    with pytest.raises(incdb.SourceError, match=r"'ts'.*time zone"):
        found(db, frame, time="ts")


def test_a_column_that_arrow_cannot_hold_is_named(db):
    with pytest.raises(incdb.SourceError, match="'item'"):
        found(db, pd.DataFrame({"tid": [1], "item": pd.Series(["\udc80"], dtype=object)}))

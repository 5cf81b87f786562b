"""Delta and Iceberg tables, against each library's own scan."""

import sys
from collections import defaultdict
from datetime import UTC, date, datetime
from decimal import Decimal

import brute
import buckets
import pyarrow as pa
import pytest
from helpers import itemsets_of, lines, sets
from lakes import Delta, Iceberg

import incdb

MAPPED = {"delta.columnMapping.mode": "name"}
VECTORS = {"delta.enableDeletionVectors": "true"}


@pytest.fixture(params=[Delta, Iceberg])
def lake(request, tmp_path):
    (tmp_path / "lake").mkdir()
    return request.param(tmp_path / "lake")


def create(lake, rows, configuration=None, **options):
    lake.write(rows, **options, **({"configuration": configuration} if type(lake) is Delta else {}))


def query(db, source, **options):
    return db.baskets(source, **{"tid": "tid", "item": "item"} | options).itemsets(min_count=1)


def check(view, lake):
    baskets = defaultdict(set)
    for row in lake.scan().to_pylist():
        baskets[row["tid"]].add(row["item"])
    run = view.refresh()
    assert itemsets_of(view) == brute.itemsets(list(baskets.values()), min_count=1)
    return run


def data_files(lake):
    if type(lake) is Delta:
        return lake.table.get_add_actions()["path"].to_pylist()
    return [task.file.file_path for task in lake.table.scan().plan_files()]


@pytest.mark.slow
def test_a_view_follows_every_change(lake, db):
    lake.write(lines("AB AB C"))
    view = query(db, lake.source).materialize("v")
    assert check(view, lake).strategy == "none"
    lake.write(lines("AC", 4))
    assert check(view, lake).baskets_added == 1
    lake.delete("item = 'B'")
    check(view, lake)
    lake.write(lines("BC D"), "overwrite")
    check(view, lake)
    lake.delete("tid > 0")
    check(view, lake)
    assert itemsets_of(view) == itemsets_of(query(db, lake.source)) == {}
    lake.write(lines("AB"))
    check(view, lake)
    view.verify()


def test_delta_updates_compaction_checkpoints_and_vacuum(db, tmp_path):
    lake = Delta(tmp_path / "a table")
    lake.write(lines("AB"))
    lake.write(lines("AB", 2))
    view = query(db, lake.source).materialize("v")
    lake.table.update({"item": "'C'"}, predicate="item = 'B'")
    check(view, lake)
    assert itemsets_of(view) == itemsets_of(query(db, lake.source)) == sets(A=2, C=2, AC=2)
    lake.write(lines("D", 3))
    check(view, lake)
    lake.table.optimize.compact()
    lake.table.create_checkpoint()
    lake.table.vacuum(0, dry_run=False, enforce_retention_duration=False)
    assert check(view, lake).strategy == "none"


@pytest.mark.every_case
@pytest.mark.parametrize("name", ["t[1]", "t#1?", "é ü"])
def test_a_delta_table_in_a_folder_with_an_odd_name(name, db, tmp_path):
    (lake := Delta(tmp_path / "t")).write(lines("AB"), configuration=VECTORS)
    lake.mark_deleted(*data_files(lake), [1])
    assert itemsets_of(query(db, (tmp_path / "t").rename(tmp_path / name))) == sets(A=1)


def test_a_view_on_a_folder_that_becomes_a_delta_table(db, tmp_path):
    lake = Delta(tmp_path)
    pa.parquet.write_table(lines("AB AB"), tmp_path / "a.parquet")
    view = query(db, tmp_path).materialize("v")
    lake.library.convert_to_deltalake(tmp_path)
    lake.delete("tid = 1")
    assert check(view, lake).baskets_removed == 1


def test_only_the_files_that_differ_are_read(lake, db, tmp_path):
    create(lake, lines("AB"), MAPPED)
    view = query(db, lake.source).materialize("v")
    (old,) = (tmp_path / "lake").rglob("*.parquet")
    old.unlink()
    lake.write(lines("A", 2))
    lake.rename(ts="sold")
    view.refresh()
    assert itemsets_of(view) == sets(A=2, B=1, AB=1)
    with pytest.raises(incdb.SourceError, match=old.name):
        view.refresh("remine")


@pytest.mark.parametrize(
    ("values", "condition"),
    [
        (["a/b=%20 é", None], "part = 'a/b=%20 é'"),
        ([None, "007"], "part is null"),
        (["007", "7"], "part = '007'"),
        ([date(2024, 1, 1), date(2024, 1, 2)], "day(part) = 1"),
        ([datetime(2024, 1, 1, h, tzinfo=UTC) for h in (1, 2)], "part < '2024-01-01 01:30:00+00'"),
        ([Decimal("1.50"), Decimal("1.25")], "part = 1.5"),
        ([True, False], "part"),
    ],
)
def test_partition_columns(values, condition, lake, db):
    lake.write(lines("A B").append_column("part", pa.array(values)), partition_by=["part"])
    assert itemsets_of(query(db, lake.source, row_filter=condition)) == sets(A=1)


@pytest.mark.slow
def test_renamed_columns(lake, db):
    create(lake, lines("AB").append_column("other", pa.array(["X", "Y"])), MAPPED)
    view = query(db, lake.source).materialize("v")
    lake.rename(ts="sold")
    assert check(view, lake).strategy == "none"
    lake.rename(item="other", other="item")
    check(view, lake)
    assert itemsets_of(view) == sets(X=1, Y=1, XY=1)
    lake.rename(item="product")
    assert itemsets_of(query(db, lake.source, item="product")) == sets(X=1, Y=1, XY=1)
    with pytest.raises(incdb.MissingError, match="'item'"):
        view.refresh()


@pytest.mark.parametrize("mode", ["none", "name", "id"])
def test_nested_columns_in_delta(mode, db, tmp_path):
    rows = {
        "item": [["A", "B"], ["C"], ["D"], None],
        "sale": [{"n": 1}, {"n": 0}, None, {"n": 1}],
        "parts": [[{"n": 1}], None, [], [None]],
        "tags": pa.array(
            [[("k", {"n": 1})], None, [], []], pa.map_(pa.string(), pa.struct({"n": pa.int64()}))
        ),
    }
    Delta(tmp_path).write(pa.table(rows), configuration={"delta.columnMapping.mode": mode})
    for condition in ("sale.n = 1", "parts[1].n = 1", "tags['k'].n = 1"):
        assert itemsets_of(query(db, tmp_path, tid=None, row_filter=condition)) == sets(
            A=1, B=1, AB=1
        )


def test_a_column_that_older_files_lack_is_null_in_them(lake, db):
    lake.write(lines("A"))
    later = lines("B", 2).append_column("returned", pa.array([True]))
    if type(lake) is Iceberg:
        with lake.table.update_schema() as schema:
            schema.union_by_name(later.schema)
    lake.write(later, **({"schema_mode": "merge"} if type(lake) is Delta else {}))
    assert itemsets_of(query(db, lake.source, row_filter="returned is null")) == sets(A=1)


@pytest.mark.slow
def test_rows_that_are_marked_as_deleted(lake, db):
    create(lake, lines(["AB"] * 40_000), VECTORS)
    view = query(db, lake.source).materialize("v")
    (path,) = data_files(lake)
    for positions in ([1], [1, 2, 70_001]):
        lake.mark_deleted(path, positions)
        check(view, lake)
    assert itemsets_of(view) == sets(A=39_999, B=39_998, AB=39_997)


@pytest.mark.slow
def test_the_deletion_vector_that_databricks_wrote(shared, bucket, db):
    pytest.importorskip("deltalake")
    for path in (folder := shared / "delta_deletion_vector").rglob("*.*"):
        bucket.put(f"a table/{path.relative_to(folder)}", path.read_bytes())
    for source in (folder, f"{bucket.url}/a table"):
        found = query(db, source, tid="value", item="value")
        assert itemsets_of(found) == {(value,): 1 for value in range(1, 9)}


def test_a_feature_that_cannot_be_read_is_refused_by_name(lake, db):
    lake.write(lines("AB"))
    view = query(db, lake.source).materialize("v")
    if type(lake) is Delta:
        features = dict.fromkeys(
            ["readerFeatures", "writerFeatures"], ("timestampNtz", "newFangled")
        )
        lake.commit({"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features}})
    else:
        lake.mark_deleted(data_files(lake)[0], [0], "EQUALITY_DELETES")
    with pytest.raises(incdb.SourceError, match=r"newFangled|equality deletes"):
        view.refresh()


def test_without_the_extra_the_error_says_what_to_install(lake, db, monkeypatch):
    lake.write(lines("AB"))
    source, extra = lake.source, type(lake).__name__.lower()
    monkeypatch.setitem(sys.modules, {"delta": "deltalake", "iceberg": "pyiceberg"}[extra], None)
    with pytest.raises(incdb.SourceError, match=rf"pip install 'incdb\[{extra}\]'"):
        query(db, source)


def test_a_lake_table_as_item_info(lake, db):
    lake.write(pa.table({"item": ["A", "B"], "kind": ["X", "X"]}))
    assert itemsets_of(query(db, lines("AB"), item_info=lake.source, level="kind")) == sets(X=1)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [Delta, Iceberg])
def test_a_table_in_a_bucket_from_a_later_connection(kind, bucket, tmp_path, monkeypatch):
    lake = kind(f"{bucket.url}/sales" if kind is Delta else tmp_path, bucket)
    lake.write(lines("AB"))
    with incdb.connect(state=(state := tmp_path / "state.duckdb")) as db:
        query(db, lake.source).materialize("v")
    old = set(bucket.listed())
    lake.write(lines("A", 2))
    for variable in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(variable)
    with incdb.connect(state=state, storage_options=bucket.options) as db:
        bucket.fetched()
        (view := db.view("v")).refresh()
        (fetched,) = (key for key in bucket.fetched() if key.endswith(".parquet"))
        assert fetched not in old
        assert itemsets_of(view) == sets(A=2, B=1, AB=1)
        bucket.server.fault = lambda _: (403, "InvalidAccessKeyId")
        with pytest.raises(incdb.SourceError) as caught:
            view.refresh()
    written = state.read_bytes() + str(caught.getrepr(style="native")).encode()
    assert buckets.KEY.encode() not in written
    assert buckets.SECRET.encode() not in written


def test_delta_finds_the_credentials_of_a_profile(bucket, db, tmp_path, monkeypatch):
    (lake := Delta(f"{bucket.url}/sales", bucket)).write(lines("A"))
    (config := tmp_path / "config").write_text(
        f"[default]\naws_access_key_id = {buckets.KEY}\naws_secret_access_key = {buckets.SECRET}\n"
    )
    monkeypatch.setenv("AWS_CONFIG_FILE", str(config))
    for variable in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(variable)
    assert itemsets_of(query(db, lake.source)) == sets(A=1)


def test_an_iceberg_table_by_its_name(db, tmp_path, monkeypatch):
    (lake := Iceberg(tmp_path)).write(lines("AB"))
    with pytest.raises(incdb.SourceError, match="PYICEBERG_CATALOG__LAKE__URI"):
        query(db, "iceberg://lake/shop.sales")
    monkeypatch.setenv("PYICEBERG_CATALOG__LAKE__URI", lake.properties["uri"])
    view = query(db, "iceberg://lake/shop.sales").materialize("v")
    lake.write(lines("A", 2))
    assert check(view, lake).baskets_added == 1
    with pytest.raises(incdb.MissingError, match=r"shop\.sale'"):
        query(db, "iceberg://lake/shop.sale")
    for wrong in ("iceberg://lake/sales", "iceberg://lake/shop.sales?token=hush"):
        with pytest.raises(incdb.UsageError, match=r"NAMESPACE\.TABLE"):
            query(db, wrong)
    with pytest.raises(incdb.UsageError, match="table itself"):
        query(db, lake.table.scan())


def test_another_catalog_of_the_same_name_is_not_taken_for_it(con, tmp_path, monkeypatch):
    (tmp_path / "other").mkdir()
    (lake := Iceberg(tmp_path)).write(lines("AB"))
    (other := Iceberg(tmp_path / "other")).write(lines("Z"))
    with incdb.connect(con) as db:
        query(db, lake.table).materialize("v")
    monkeypatch.setenv("PYICEBERG_CATALOG__LAKE__URI", other.properties["uri"])
    with incdb.connect(con) as db:
        with pytest.raises(incdb.SourceError, match="another"):
            db.view("v").refresh()
        assert db.view("v").refresh(source=lake.table).strategy == "none"
        db.relocate("iceberg://lake/shop.sales", "iceberg://lake/shop.sales")
        check(db.view("v"), other)


@pytest.mark.slow
def test_tasks_read_a_lake_table(lake, sharded):
    lake.write(lines("AB A"))
    lake.write(lines("AC", 3))
    lake.delete("tid = 1")
    with incdb.connect(**sharded) as db:
        found = db.baskets(lake.source, tid="tid", item="item").itemsets(min_count=2)
        assert (itemsets_of(found), found.notes) == (sets(A=2), ())
    assert sharded["storage"].is_dir()

"""Valid Delta and Iceberg tables that are unusual, against what their specifications say."""

import json
import struct
import zlib
from datetime import UTC, date, datetime
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path
from uuid import UUID

import buckets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import itemsets_of, lines, sets
from lakes import Delta, Iceberg

import incdb

VECTORS = {"delta.enableDeletionVectors": "true"}
AB = sets(A=1, B=1, AB=1)


def query(db, source, **options):
    return db.baskets(source, tid="tid", item="item", **options).itemsets(min_count=1)


def set_mapping_mode(lake, mode):
    metadata = lake.last("metaData")
    metadata["configuration"]["delta.columnMapping.mode"] = mode
    lake.commit({"metaData": metadata})


@pytest.mark.parametrize("mode", ["Name", "ID"])
def test_delta_s_mapping_mode_ignores_case(mode, db, tmp_path):
    lake = Delta(tmp_path)
    lake.write(lines("AB"), configuration={"delta.columnMapping.mode": mode.lower()})
    set_mapping_mode(lake, mode)
    assert itemsets_of(query(db, tmp_path)) == AB


@pytest.mark.parametrize("configuration", [{}, VECTORS], ids=["version 1", "version 3"])
def test_delta_s_mapping_mode_needs_the_protocol(configuration, db, tmp_path):
    (lake := Delta(tmp_path)).write(lines("AB"), configuration=configuration)
    metadata = lake.last("metaData")
    schema = json.loads(metadata["schemaString"])
    for number, field in enumerate(schema["fields"], 1):
        field["metadata"]["delta.columnMapping.id"] = number
        field["metadata"]["delta.columnMapping.physicalName"] = f"col-{number}"
    metadata["configuration"]["delta.columnMapping.mode"] = "name"
    lake.commit({"metaData": metadata | {"schemaString": json.dumps(schema)}})
    assert itemsets_of(query(db, tmp_path)) == AB


def test_delta_cuts_nanoseconds_to_microseconds(db, tmp_path):
    times = pa.array([1_001, 2_001], pa.timestamp("ns"))
    rows = lines("A B").append_column("sold", times)
    rows = rows.append_column("visits", pa.ListArray.from_arrays([0, 1, 2], times))
    pq.write_table(rows, tmp_path / "a.parquet")
    Delta(tmp_path).library.convert_to_deltalake(tmp_path)
    found = query(db, tmp_path, row_filter="epoch_ns(sold) = 1000 and visits[1] = sold")
    assert itemsets_of(found) == sets(A=1)


@pytest.mark.parametrize(
    "form", ["./{name}", "{folder}/{name}", "file:{folder}/{name}", "a/../{name}"]
)
def test_a_delta_data_path_is_a_uri_reference(form, db, tmp_path):
    (lake := Delta(tmp_path / "t")).write(lines("ABC"), configuration=VECTORS)
    add = lake.last("add")
    path = form.format(name=add["path"], folder=lake.source)
    lake.commit({"remove": add | {"deletionTimestamp": 1}}, {"add": add | {"path": path}})
    assert itemsets_of(query(db, lake.source, row_filter="item < 'C'")) == AB
    lake.mark_deleted(path, [2])
    (tmp_path / "link").symlink_to(lake.source)
    assert itemsets_of(query(db, lake.source)) == itemsets_of(query(db, tmp_path / "link")) == AB


@pytest.mark.parametrize("prefix", ["a#b", "a?b", "a%20b", "a b+é", "day=1/t[1]"])
def test_a_delta_table_under_any_s3_prefix(prefix, bucket, db, tmp_path):
    if "%" in prefix and version("deltalake").startswith("1.7."):
        pytest.skip("deltalake 1.7 cannot read such a table itself")
    rows = lines("ABC").append_column("part", pa.array(["x y%"] * 3))
    (lake := Delta(tmp_path)).write(rows, configuration=VECTORS, partition_by=["part"])
    lake.mark_deleted(lake.last("add")["path"], [2])
    for path in filter(Path.is_file, tmp_path.rglob("*")):
        bucket.put(f"{prefix}/{path.relative_to(tmp_path)}", path.read_bytes())
    assert itemsets_of(query(db, f"{bucket.url}/{prefix}")) == AB


@pytest.mark.parametrize("kind", [Iceberg, Delta])
def test_nested_values_are_null_where_the_file_has_null(kind, db, tmp_path):
    line = pa.struct([pa.field("n", pa.int64(), nullable=False)])
    columns = {
        "returns": pa.array([None, [], [{"n": 1}]], pa.list_(line)),
        "tags": pa.array([None, [], [("k", {"n": 1})]], pa.map_(pa.string(), line)),
        "deep": pa.array([None, [None], [[{"n": 1}]]], pa.list_(pa.list_(line))),
        "sale": pa.array([None, {"n": 0}, {"n": 1}], line),
    }
    lake, rows = kind(tmp_path), pa.table({"tid": [1, 2, 3], "item": list("ABC"), **columns})
    if kind is Iceberg:  # PyIceberg's writer loses the NULLs too
        lake.catalog.create_table("shop.sales", rows.schema)
        import_file(lake, tmp_path / "old.parquet", rows)
    else:
        lake.write(rows)
    for column in columns:
        assert itemsets_of(query(db, lake.source, row_filter=f"{column} is null")) == sets(A=1)
    found = query(db, lake.source, row_filter="returns[1].n + tags['k'].n + deep[1][1].n = 3")
    assert itemsets_of(found) == sets(C=1)


def import_file(lake, path, rows, *partition, mapped=True):
    """Add a file without field ids, as a migration from Hive does."""
    from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
    from pyiceberg.typedef import Record

    if path.suffix == ".orc":
        pytest.importorskip("pyarrow.orc").write_table(rows, path)
    else:
        pq.write_table(rows, path)
    table = lake.table
    file = DataFile.from_args(
        content=DataFileContent.DATA,
        file_path=str(path),
        file_format=FileFormat[path.suffix[1:].upper()],
        partition=Record(*partition),
        record_count=len(rows),
        file_size_in_bytes=path.stat().st_size,
    )
    file.spec_id = table.spec().spec_id
    with table.transaction() as change:
        if mapped:
            mapping = table.schema().name_mapping.model_dump_json()
            change.set_properties({"schema.name-mapping.default": mapping})
        with change.update_snapshot().fast_append() as append:
            append.append_data_file(file)


@pytest.mark.parametrize(
    ("value", "stored", "condition"),
    [
        ("north", "north", "part = 'north'"),
        (0, 0, "part = 0"),
        (date(1970, 1, 3), 2, "day(part) = 3"),
        (datetime(1970, 1, 1, tzinfo=UTC), 5, "epoch_us(part) = 5"),
        (Decimal("1.50"), Decimal("1.50"), "part = 1.5"),
    ],
)
def test_a_required_partition_that_is_only_in_the_manifest(value, stored, condition, db, tmp_path):
    part = pa.field("part", pa.scalar(value).type, nullable=False)
    lake = Iceberg(tmp_path)
    with lake.catalog.create_table("shop.sales", lines("A").schema.append(part)).update_spec() as s:
        s.add_identity("part")
    import_file(lake, tmp_path / "old.parquet", lines("AB"), stored)
    assert itemsets_of(query(db, lake.table, row_filter=condition)) == AB


@pytest.mark.parametrize("name", ["old.parquet", "old.orc"])
def test_an_imported_file_with_a_column_outside_the_name_mapping(name, db, tmp_path):
    (lake := Iceberg(tmp_path)).write(lines("A", 2))
    import_file(lake, tmp_path / name, lines("ABC").append_column("extra", pa.array([1, 2, 3])))
    lake.mark_deleted(str(tmp_path / name), [2])
    lake.rename(item="product")
    found = db.baskets(lake.table, tid="tid", item="product").itemsets(min_count=1)
    assert itemsets_of(found) == sets(A=2, B=1, AB=1)


def test_an_iceberg_deletion_vector(db, tmp_path):
    (lake := Iceberg(tmp_path)).write(lines("AZB"))
    from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
    from pyiceberg.typedef import Record
    from pyroaring import BitMap

    (task,) = lake.table.scan().plan_files()
    vector = b"\xd1\xd3\x39\x64" + struct.pack("<qi", 1, 0) + BitMap([1]).serialize()
    blob = struct.pack(">I", len(vector)) + vector + struct.pack(">I", zlib.crc32(vector))
    entry = {"type": "deletion-vector-v1", "fields": [], "offset": 4, "length": len(blob)}
    entry |= {"snapshot-id": -1, "sequence-number": -1}
    entry["properties"] = {"referenced-data-file": task.file.file_path, "cardinality": "1"}
    footer = json.dumps({"blobs": [entry]}).encode()
    footer += struct.pack("<ii", len(footer), 0)
    (path := tmp_path / "a.puffin").write_bytes(b"PFA1".join([b"", blob, footer, b""]))
    file = DataFile.from_args(
        content=DataFileContent.POSITION_DELETES,
        file_path=str(path),
        file_format=FileFormat.PUFFIN,
        partition=Record(),
        record_count=1,
        file_size_in_bytes=path.stat().st_size,
    )
    file.spec_id = 0
    with lake.table.transaction() as change, change.update_snapshot().fast_append() as append:
        append.append_data_file(file)
    assert itemsets_of(query(db, lake.table)) == AB


def test_a_file_without_field_ids_needs_a_name_mapping(db, tmp_path):
    (lake := Iceberg(tmp_path)).write(lines("A", 2))
    import_file(lake, tmp_path / "old.parquet", lines("AB"), mapped=False)
    with pytest.raises(incdb.SourceError, match=r"old\.parquet has no field ids"):
        itemsets_of(query(db, lake.table))


def test_iceberg_s_promoted_types_uuids_and_defaults(db, tmp_path):
    from pyiceberg.types import LongType, StringType

    rows = lines("AB").append_column("n", pa.array([1, 1], pa.int32()))
    rows = rows.append_column("id", pa.array([UUID(int=1).bytes] * 2, pa.uuid()))
    (lake := Iceberg(tmp_path)).write(rows)
    with lake.table.update_schema() as schema:
        schema.update_column("n", LongType())
        schema.add_column("shop", StringType(), default_value="north")
    condition = f"n = 1 and shop = 'north' and id = '{UUID(int=1)}'"
    assert itemsets_of(query(db, lake.table, row_filter=condition)) == AB


@pytest.mark.parametrize("role", ["source", "item_info"])
def test_a_view_keeps_to_its_iceberg_table(role, con, tmp_path, monkeypatch):
    name, variable = "iceberg://lake/shop.sales", "PYICEBERG_CATALOG__LAKE__URI"
    (tmp_path / "other").mkdir()
    lake, other = Iceberg(tmp_path), Iceberg(tmp_path / "other")
    lake.write(lines("A").append_column("kind", [["A"]]))
    other.write(lines("A").append_column("kind", [["Z"]]))
    con.from_arrow(lines("A")).create("sales")
    monkeypatch.setenv(variable, lake.properties["uri"])
    with incdb.connect(con) as db:
        if role == "source":
            baskets = db.baskets(name, tid="tid", item="kind")
        else:
            baskets = db.baskets("sales", tid="tid", item="item", item_info=name, level="kind")
        view = baskets.itemsets(min_count=1).materialize("v")
        monkeypatch.setenv(variable, other.properties["uri"])
        for call in (view.refresh, view.verify, lambda: view.refresh("remine")):
            with pytest.raises(incdb.SourceError, match=r"another table.*relocate"):
                call()
        assert itemsets_of(view) == sets(A=1)
        assert itemsets_of(baskets.itemsets(min_count=1).materialize("new")) == sets(Z=1)
        assert "v" in db.relocate(name, name)
        view.refresh()
        assert itemsets_of(view) == sets(Z=1)
        monkeypatch.setenv(variable, lake.properties["uri"])
        with pytest.raises(incdb.SourceError, match="another table"):
            view.refresh()


def test_two_tables_whose_catalogs_differ_only_in_a_uri_with_a_query(db, tmp_path):
    found = {}
    for item in "AB":
        (tmp_path / item).mkdir()
        (lake := Iceberg(tmp_path / item)).write(lines(item))
        lake.catalog.properties = {"uri": f"{lake.properties['uri']}?timeout=5"}
        found[item] = query(db, lake.table)
    for item, result in found.items():
        assert itemsets_of(result) == itemsets_of(result.materialize(item)) == {(item,): 1}


@pytest.fixture
def in_bucket(bucket, tmp_path, monkeypatch):
    """An Iceberg table in S3, whose catalog is configured by nothing but its URI."""
    (lake := Iceberg(tmp_path, bucket)).write(lines("AB"))
    monkeypatch.setenv("PYICEBERG_CATALOG__LAKE__URI", lake.properties["uri"])
    return lake


@pytest.mark.parametrize("is_object", [False, True])
def test_iceberg_signs_with_the_given_profile(is_object, in_bucket, bucket, tmp_path, monkeypatch):
    source = "iceberg://lake/shop.sales"
    if is_object:
        source = in_bucket.table
        for key in ("s3.access-key-id", "s3.secret-access-key"):
            del source.catalog.properties[key]
    (config := tmp_path / "config").write_text(
        "[profile prod]\naws_access_key_id = PRODKEY\naws_secret_access_key = prod-secret\n"
    )
    monkeypatch.setenv("AWS_CONFIG_FILE", str(config))
    bucket.server.requests.clear()
    with incdb.connect(storage_options={"profile": "prod"}) as db:
        assert itemsets_of(query(db, source)) == AB
    assert {request.signer for request in bucket.server.requests} == {"PRODKEY"}


def test_requester_pays_is_sent_for_delta(bucket):
    (lake := Delta(f"{bucket.url}/sales", bucket)).write(lines("AB"))
    bucket.server.fault = lambda request: request.payer != "requester" and (403, "AccessDenied")
    with incdb.connect(storage_options={"requester_pays": True}) as db:
        assert itemsets_of(query(db, lake.source)) == AB


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"requester_pays": True}, "requester_pays"),
        ({"s3_additional_kwargs": {"ExpectedBucketOwner": "1"}}, "ExpectedBucketOwner"),
    ],
)
def test_an_option_that_iceberg_would_drop_is_refused(options, name, in_bucket, bucket):
    for fault in (None, lambda _: (403, "AccessDenied")):
        bucket.server.fault = fault
        with incdb.connect(storage_options=options) as db, pytest.raises(incdb.Error, match=name):
            query(db, "iceberg://lake/shop.sales")


@pytest.mark.parametrize("where", ["variable", "catalog", "table"])
def test_with_an_endpoint_pyiceberg_always_gets_a_region(where, db, tmp_path, monkeypatch):
    """Without one it would ask AWS. The table is on disk, so that no S3 client is made."""
    (lake := Iceberg(tmp_path)).write(lines("AB"))
    from pyiceberg.io.pyarrow import PyArrowFileIO

    endpoint, passed, new_input = "http://127.0.0.1:0", [], PyArrowFileIO.new_input
    for variable in ("AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PYICEBERG_CATALOG__LAKE__URI", lake.properties["uri"])
    source = "iceberg://lake/shop.sales"
    if where == "variable":
        monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint)
    elif where == "catalog":
        source = lake.table
        source.catalog.properties["s3.endpoint"] = endpoint
    else:
        lake.table.transaction().set_properties({"s3.endpoint": endpoint}).commit_transaction()
    monkeypatch.setattr(
        PyArrowFileIO,
        "new_input",
        lambda io, path: passed.append(io.properties) or new_input(io, path),
    )
    assert itemsets_of(query(db, source)) == AB
    regions = {each.get("s3.region") for each in passed if each.get("s3.endpoint") == endpoint}
    assert regions == {buckets.REGION}
    assert "s3.region" not in lake.catalog.properties

"""Delta and Iceberg tables, written and read by their own libraries."""

import json
import struct
import time
from pathlib import Path
from uuid import uuid4

import buckets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

_Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
_BITMAP_MAGIC = 1681511377


class Delta:
    def __init__(self, address, bucket=None):
        self.library = pytest.importorskip("deltalake")
        self.source = str(address)
        self.options = bucket and {**bucket.variables, "AWS_ALLOW_HTTP": "true"}

    @property
    def table(self):
        return self.library.DeltaTable(self.source, storage_options=self.options)

    def write(self, rows, mode="append", **options):
        self.library.write_deltalake(
            self.source, rows, mode=mode, storage_options=self.options, **options
        )

    def delete(self, condition):
        self.table.delete(condition)

    def scan(self):
        return pa.RecordBatchReader.from_stream(self.table.scan()).read_all()

    def commit(self, *actions):
        """Do what other engines can and deltalake cannot, as the protocol describes it."""
        log = Path(self.source, "_delta_log", f"{self.table.version() + 1:020}.json")
        log.write_text("\n".join(map(json.dumps, actions)))

    def last(self, kind, path=None):
        """The latest action of a kind in the log."""
        logs = sorted(Path(self.source, "_delta_log").glob("*.json"))
        actions = [json.loads(line) for log in logs for line in log.read_text().splitlines()]
        return [a[kind] for a in actions if kind in a and path in (None, a[kind].get("path"))][-1]

    def rename(self, **names):
        metadata = self.last("metaData")
        schema = json.loads(metadata["schemaString"])
        for field in schema["fields"]:
            field["name"] = names.get(field["name"], field["name"])
        self.commit({"metaData": metadata | {"schemaString": json.dumps(schema)}})

    def mark_deleted(self, path, positions):
        """Give a file an inline deletion vector of these rows."""
        from pyroaring import BitMap

        data = struct.pack("<iqi", _BITMAP_MAGIC, 1, 0) + BitMap(positions).serialize()
        words = struct.iter_unpack(">I", data + bytes(-len(data) % 4))
        text = "".join(_Z85[w // 85**power % 85] for (w,) in words for power in range(4, -1, -1))
        vector = {"storageType": "i", "pathOrInlineDv": text, "sizeInBytes": len(data)}
        add = self.last("add", path)
        self.commit(
            {"remove": add | {"deletionTimestamp": int(time.time() * 1000), "dataChange": True}},
            {"add": add | {"deletionVector": vector | {"cardinality": len(positions)}}},
        )


class Iceberg:
    def __init__(self, folder, bucket=None):
        pytest.importorskip("pyiceberg")
        from pyiceberg.catalog.sql import SqlCatalog

        self.properties = {"uri": f"sqlite:///{folder}/catalog.db", "warehouse": f"file://{folder}"}
        if bucket:
            self.properties |= {
                "warehouse": bucket.url,
                "s3.endpoint": bucket.server.endpoint,
                "s3.region": buckets.REGION,
                "s3.access-key-id": buckets.KEY,
                "s3.secret-access-key": buckets.SECRET,
            }
        self.catalog = SqlCatalog("lake", **self.properties)
        self.catalog.create_namespace_if_not_exists("shop")

    @property
    def table(self):
        return self.catalog.load_table("shop.sales")

    source = table

    def write(self, rows, mode="append", partition_by=()):
        if not self.catalog.table_exists("shop.sales"):
            with self.catalog.create_table("shop.sales", rows.schema).update_spec() as spec:
                for column in partition_by:
                    spec.add_identity(column)
        getattr(self.table, mode)(rows)

    def delete(self, condition):
        self.table.delete(condition)

    def scan(self):
        return self.table.scan().to_arrow()

    def rename(self, **names):
        for step in ({old: f"{old}_" for old in names}, {f"{o}_": new for o, new in names.items()}):
            with self.table.update_schema() as schema:
                for old, new in step.items():
                    schema.rename_column(old, new)

    def mark_deleted(self, path, positions, content="POSITION_DELETES"):
        """Add a delete file, which PyIceberg reads but does not write."""
        from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
        from pyiceberg.typedef import Record

        table = self.table
        target = f"{table.location()}/data/{uuid4()}-deletes.parquet"
        with table.io.new_output(target).create() as file:
            pq.write_table(pa.table({"file_path": [path] * len(positions), "pos": positions}), file)
        deletes = DataFile.from_args(
            content=DataFileContent[content],
            file_path=target,
            file_format=FileFormat.PARQUET,
            partition=Record(),
            record_count=len(positions),
            file_size_in_bytes=len(table.io.new_input(target)),
        )
        deletes.spec_id = 0
        with table.transaction() as change, change.update_snapshot().fast_append() as append:
            append.append_data_file(deletes)

"""The stateful test over S3, Delta and Iceberg, whose oracle is each library's own scan."""

import io
from dataclasses import replace

import lakes
import pyarrow.parquet as pq
import pytest
from follower import follow, seeds
from stores import Store, varied


class S3(Store):
    bucket = None

    def __init__(self, rng, folder, traits):
        super().__init__(rng, folder, traits)
        self.source, self.item_info = (f"{self.bucket.url}/{key}" for key in ("sales", "info.pq"))

    def write(self, part, rows):
        key = f"sales/region={part % 3}/{part}.parquet"
        if rows is None:
            self.bucket.delete(key)
        else:
            self.bucket.put(key, varied(self.rng, rows) if self.traits.varies_schemas else rows)

    def write_info(self, rows):
        self.bucket.put("info.pq", rows)

    def scan(self):
        tables = (
            pq.read_table(io.BytesIO(self.bucket.get(k))) for k in self.bucket.listed("sales")
        )
        rows = (row for table in tables for row in table.to_pylist())
        return [{name.lower(): value for name, value in row.items()} for row in rows]


class Lake(Store):
    bucket = None

    @classmethod
    def fit(cls, traits):
        """Neither format has unsigned integers."""
        kinds = {name: getattr(traits, name) for name in ("tids", "items", "segments")}
        return replace(traits, **{n: "huge" for n, kind in kinds.items() if kind == "unsigned"})

    @property
    def source(self):
        return self.lake.source

    def write(self, part, rows):
        self.lake.delete(f"part = {part}")
        if rows is not None:
            self.lake.write(rows)

    def scan(self):
        return self.lake.scan().to_pylist()


class Delta(Lake):
    def __init__(self, rng, folder, traits):
        super().__init__(rng, folder, traits)
        self.lake = lakes.Delta(self.bucket.url if self.bucket else folder / "sales", self.bucket)
        self.is_mapped = rng.random() < 0.5
        self.lake.write(
            traits.schema().empty_table(),
            partition_by=rng.choice([None, ["part"], ["status"]]),
            configuration={"delta.columnMapping.mode": "name"} if self.is_mapped else None,
        )

    def write(self, part, rows):
        super().write(part, rows)
        if not self.is_mapped and self.rng.random() < 0.3:
            self.lake.table.optimize.compact()
        if self.rng.random() < 0.2:
            self.lake.table.create_checkpoint()
            self.lake.table.vacuum(0, dry_run=False, enforce_retention_duration=False)


class Iceberg(Lake):
    def __init__(self, rng, folder, traits):
        super().__init__(rng, folder, traits)
        self.lake = lakes.Iceberg(folder, self.bucket)
        partition_by = rng.choice([[], ["part"], ["status"]])
        self.lake.write(traits.schema().empty_table(), partition_by=partition_by)

    def write(self, part, rows):
        super().write(part, rows)
        if self.rng.random() < 0.2:
            self.lake.write(self.lake.scan().cast(self.traits.schema()), "overwrite")


pytestmark = pytest.mark.filterwarnings("ignore:Delete operation did not match")


@seeds(steps=6, each=3)
def test_lake_tables_on_disk(seed, steps, tmp_path):
    follow(seed, tmp_path, [Delta, Iceberg], steps)


@pytest.mark.slow
@seeds(steps=9, each=3)
def test_object_storage(seed, steps, tmp_path, bucket, monkeypatch):
    for store in (S3, Lake):
        monkeypatch.setattr(store, "bucket", bucket)
    follow(seed, tmp_path, [S3, Delta, Iceberg], steps)

"""Parquet files, appended to a Delta or an Iceberg table by its own library."""

from pathlib import Path

from pyarrow import parquet

from benchmarks.job import Files


class Delta:
    def __init__(self, folder: Path, files: Files):
        self.source = str(folder)
        self.append(files)

    def append(self, files: Files) -> None:
        import deltalake

        deltalake.write_deltalake(self.source, parquet.read_table(list(files)), mode="append")


class Iceberg:
    def __init__(self, folder: Path, files: Files):
        from pyiceberg.catalog.sql import SqlCatalog

        folder.mkdir()
        catalog = SqlCatalog("lake", uri=f"sqlite:///{folder}/catalog", warehouse=folder.as_uri())
        catalog.create_namespace("shop")
        self.source = catalog.create_table("shop.sales", parquet.read_schema(files[0]))
        self.append(files)

    def append(self, files: Files) -> None:
        self.source.append(parquet.read_table(list(files)))


FORMATS = {"delta": Delta, "iceberg": Iceberg}

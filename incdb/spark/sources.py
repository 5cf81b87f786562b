"""Sources that Spark's tasks read: Parquet files, Spark tables and Spark DataFrames."""

import pyarrow
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame

from incdb.engine.engine import Engine
from incdb.errors import MissingError, SourceError
from incdb.sources.location import Location
from incdb.sources.needs import Needs
from incdb.sources.rows import Rows
from incdb.spark.calls import awaited, told
from incdb.spark.cluster import Cluster
from incdb.spark.rows import FrameRows, ParquetRows


class SparkSources:
    def __init__(self, cluster: Cluster):
        self._cluster, self._session = cluster, cluster.session

    def is_frame(self, source: object) -> bool:
        return isinstance(source, DataFrame)

    def locate(self, text: str) -> Location | None:
        """A table by its full name, since another session may have another current database."""
        with told():
            try:
                table = self._session.catalog.getTable(text)
            except AnalysisException:
                return None
        parts = filter(None, [table.catalog, *(table.namespace or ()), table.name])
        return Location("spark", ".".join(map(_quoted, parts)), f"Spark table {text!r}")

    def table(self, location: Location) -> DataFrame:
        """Spark remembers a table's files, and would miss those that another program has added."""
        with told(MissingError, f"Cannot read {location.label}"):
            self._session.catalog.refreshTable(location.address)
            return self._session.table(location.address)

    def fetch(self, location: Location, frame: object) -> pyarrow.Table:
        """Bring all of a frame to the driver, as item info must be."""
        assert isinstance(frame, DataFrame)
        with told(SourceError, f"Cannot read {location.label}"):
            return awaited(self._session, frame.toArrow)

    def spread(
        self, location: Location, frame: object, engine: Engine, needs: Needs
    ) -> Rows | None:
        """Open rows for tasks to read. None if only the driver can."""
        if isinstance(frame, DataFrame):
            return FrameRows(location, engine, needs, frame)
        if location.kind == "parquet":
            return ParquetRows(location, engine, needs, self._cluster)
        return None


def _quoted(identifier: str) -> str:
    return "`{}`".format(identifier.replace("`", "``"))

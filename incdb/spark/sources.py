"""What `incdb.sources` needs from Spark: its tables, its DataFrames, and reading in tasks."""

import pyarrow
from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame

from incdb.errors import MissingError, SourceError
from incdb.sources.kind import Request
from incdb.sources.location import Location
from incdb.sources.rows import Rows
from incdb.sources.scan import ScanRows
from incdb.spark.calls import run_cancellable, spark_errors
from incdb.spark.cluster import SparkCluster
from incdb.spark.rows import FrameRows, ParquetRows


class SparkSources:
    """Implements the protocol `incdb.sources.kind.Spark`."""

    def __init__(self, cluster: SparkCluster):
        self._cluster, self._session = cluster, cluster.session

    def is_frame(self, source: object) -> bool:
        return isinstance(source, DataFrame)

    def full_name(self, table: str) -> str | None:
        with spark_errors():
            try:
                found = self._session.catalog.getTable(table)
            except AnalysisException:
                return None
        parts = filter(None, [found.catalog, *(found.namespace or ()), found.name])
        return ".".join("`{}`".format(part.replace("`", "``")) for part in parts)

    def table(self, location: Location) -> DataFrame:
        """Refresh the table first, as Spark's cached listing misses files that others added."""
        with spark_errors(MissingError, f"Cannot read {location.label}"):
            self._session.catalog.refreshTable(location.address)
            return self._session.table(location.address)

    def fetch(self, location: Location, frame: object) -> pyarrow.Table:
        assert isinstance(frame, DataFrame)
        with spark_errors(SourceError, f"Cannot read {location.label}"):
            return run_cancellable(self._session, frame.toArrow)

    def spread_frame(self, request: Request, frame: object) -> Rows:
        assert isinstance(frame, DataFrame)
        return FrameRows(request, frame)

    def spread_files(self, request: Request, rows: ScanRows) -> Rows:
        return ParquetRows(request, rows, self._cluster)

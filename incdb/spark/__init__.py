"""Mining on a Spark cluster. No other part of the library imports pyspark.

Spark schedules the tasks and moves their rows. Each task runs incdb's ordinary statements on one
shard of the baskets, in its own DuckDB. Counts, borders and the planner stay on the driver.
"""

from incdb.sources.files.access import Access
from incdb.spark.catalog import ShardCatalog
from incdb.spark.cluster import SparkCluster
from incdb.spark.shards import SparkShards
from incdb.spark.sources import SparkSources
from incdb.spark.storage import storage_at
from incdb.storage.state import State


class OnSpark:
    """Spark support for one `Database`. `memory_limit` applies to each task."""

    def __init__(self, session: object, storage: object, memory_limit: str | None, access: Access):
        self._cluster, self._memory_limit = SparkCluster(session), memory_limit
        self.sources = SparkSources(self._cluster)
        self._storage = storage_at(storage, access)

    def shards(self, state: State) -> SparkShards:
        return SparkShards(ShardCatalog(state, self._storage), self._cluster, self._memory_limit)

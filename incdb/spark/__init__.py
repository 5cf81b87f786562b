"""Mining on a Spark cluster. Nothing else in incdb imports pyspark.

Spark schedules tasks and carries their rows. Each task runs incdb's own statements in a DuckDB of
its own, on one shard of the baskets; counts, borders and the planner stay on the driver.
"""

from incdb.sources.files.access import Access
from incdb.spark.catalog import ShardCatalog
from incdb.spark.cluster import Cluster
from incdb.spark.shards import SparkShards
from incdb.spark.sources import SparkSources
from incdb.spark.storage import storage_at
from incdb.storage.state import State


class OnSpark:
    """What `connect` makes of `spark` and `storage`. Each task has the `memory_limit`."""

    def __init__(self, session: object, storage: object, memory_limit: str | None, access: Access):
        self._cluster, self._memory_limit = Cluster(session), memory_limit
        self.sources = SparkSources(self._cluster)
        self._storage = storage_at(storage, access)

    def shards(self, state: State) -> SparkShards:
        return SparkShards(ShardCatalog(state, self._storage), self._cluster, self._memory_limit)

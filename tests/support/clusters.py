"""A real Spark cluster on loopback, and a stand-in that runs its tasks in this process."""

import os
import pickle
import shutil
import sys
from collections import defaultdict

import pytest

MASTER = "local-cluster[2,1,1024]"


def require_spark():
    pytest.importorskip("pyspark")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java")


def start(settings=()):
    require_spark()
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    quiet = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    return SparkSession.builder.master(MASTER).config(map=quiet | dict(settings)).getOrCreate()


def stand_in(monkeypatch, cores=2):
    """Gives a session that has no Java behind it. All that crosses to a task is still pickled."""
    pytest.importorskip("pyspark")
    from pyspark import cloudpickle
    from pyspark.sql import SparkSession

    def sent(value):
        return pickle.loads(cloudpickle.dumps(value))

    def run(self, parts, send, then=None):
        letters = [sent(letter) for part in range(parts.count) for letter in sent(send)(part)]
        if not then:
            return letters
        arrived = defaultdict(list)
        for address, content in letters:
            arrived[address].append(content)
        return [sent(letter) for pair in arrived.items() for letter in sent(then[1])(*pair)]

    monkeypatch.setattr("incdb.spark.cluster.SparkCluster.run", run)
    monkeypatch.setattr("incdb.spark.cluster.SparkCluster.cores", cores)
    return object.__new__(SparkSession)

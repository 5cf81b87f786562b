"""The Spark session behind `--spark`."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from incdb.errors import UsageError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


@contextmanager
def session(master: str) -> Iterator["SparkSession"]:
    """Settings other than the master come from Spark's own `spark-defaults.conf`."""
    if not find_spec("pyspark"):
        raise UsageError("--spark needs PySpark. Install incdb with its extra: incdb[spark].")
    from pyspark.sql import SparkSession

    from incdb.spark.calls import spark_errors

    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    builder = SparkSession.builder.master(master).appName("incdb")
    on_interrupt = signal.getsignal(signal.SIGINT)
    with spark_errors(prefix=f"Spark cannot start on {master!r}"):
        started = builder.config("spark.ui.showConsoleProgress", "false").getOrCreate()
    signal.signal(signal.SIGINT, on_interrupt)  # Spark's handler would outlive its session
    with started:
        yield started

"""Calling Spark, so that its failures name their cause and Ctrl-C stops its jobs."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import TypeVar
from uuid import uuid4

from pyspark import InheritableThread
from pyspark.sql import SparkSession

from incdb.errors import ClusterError, Error

Got = TypeVar("Got")

_CAUSES = (
    r"^\w+Error: .*",
    r"(?<=most recent failure: ).*",
    r"(?<=^Caused by: ).*",
    r"(?s)\A.*?(?=\n\s+at |\n\n|\Z)",
)
"""Where the cause is in Spark's message, the most telling place first."""
_ADVICE = {
    "ModuleNotFoundError": "Install incdb on the executors; PYSPARK_PYTHON names their Python.",
    "ExecutorLostFailure|exited unexpectedly": (
        "If memory ran out, raise spark.executor.memoryOverhead or set memory_limit."
    ),
    "'NoneType' object|Connection refused": "Has the session been stopped?",
}


@contextmanager
def told(blame: type[Error] = ClusterError, doing: str = "Spark failed") -> Iterator[None]:
    """Raise what goes wrong in calls to Spark as `blame`, without its pages of Java."""
    try:
        yield
    except Exception as error:
        places = (re.findall(place, str(error).strip(), re.MULTILINE) for place in _CAUSES)
        cause = " ".join(next(filter(None, places))[-1].split())[:600].rstrip(".")
        advice = (text for sign, text in _ADVICE.items() if re.search(sign, cause))
        raise blame(" ".join([f"{doing}: {cause}.", *advice])) from error


def awaited(session: SparkSession, action: Callable[[], Got]) -> Got:
    """Run a DataFrame's action in a thread. In this one, it would swallow Ctrl-C or outwait it."""
    context, tag, outcome = session.sparkContext, f"incdb-{uuid4().hex}", Future[Got]()

    def run() -> None:
        try:
            context.addJobTag(tag)
            outcome.set_result(action())
        except Exception as error:
            outcome.set_exception(error)

    try:
        InheritableThread(target=run, session=session, daemon=True).start()
        return outcome.result()
    except KeyboardInterrupt:
        with suppress(Exception):
            context.cancelJobsWithTag(tag)
        raise

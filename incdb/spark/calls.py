"""Wrappers for calls to Spark, so that errors name their cause and Ctrl-C cancels jobs."""

import re
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import TypeVar
from uuid import uuid4

from pyspark import InheritableThread
from pyspark.sql import SparkSession

from incdb.errors import ClusterError, Error
from incdb.messages import Message

T = TypeVar("T")

_CAUSES = (
    r"^\w+Error: .*",
    r"(?<=most recent failure: ).*",
    r"(?<=^Caused by: ).*",
    r"(?s)\A.*?(?=\n\s+at |\n\n|\Z)",
)
"""Patterns that find the cause in Spark's message, starting with the most specific."""
_ADVICE = {
    "ModuleNotFoundError": "Install incdb on the executors; PYSPARK_PYTHON names their Python.",
    "ExecutorLostFailure|exited unexpectedly": (
        Message("If memory ran out, raise spark.executor.memoryOverhead or set {memory_limit}.")
    ),
    "'NoneType' object|Connection refused": "Has the session been stopped?",
}


@contextmanager
def spark_errors(
    error_type: type[Error] = ClusterError, prefix: str = "Spark failed"
) -> Iterator[None]:
    """Raise any failure in the block as `error_type`, with its cause but no Java stack trace."""
    try:
        yield
    except Exception as error:
        matches = (re.findall(pattern, str(error).strip(), re.MULTILINE) for pattern in _CAUSES)
        cause = " ".join(next(filter(None, matches))[-1].split())[:600].rstrip(".")
        advice = (text for pattern, text in _ADVICE.items() if re.search(pattern, cause))
        raise error_type(Message.joined(" ", [f"{prefix}: {cause}.", *advice])) from error


def run_cancellable(session: SparkSession, action: Callable[[], T]) -> T:
    """Run a DataFrame's action so that Ctrl-C cancels it.

    It runs in another thread, because PySpark swallows or delays the signal in the calling one.
    """
    context, tag, outcome = session.sparkContext, f"incdb-{uuid4().hex}", Future[T]()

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

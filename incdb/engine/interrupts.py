"""Makes Ctrl-C stop a running query promptly.

DuckDB checks for signals only between its tasks, so it misses them while it waits for a long task
on another thread. A watcher thread learns of the signal through Python's wake-up socket, and
interrupts the query.
"""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType

import duckdb

from incdb.engine.engine import Engine

_GRACE_SECONDS = 0.25

_watches: list[list[Engine]] = []
"""A stack with the engines to interrupt in each open `interruptible` block."""


class Stop:
    """A signal handler that raises KeyboardInterrupt, and sets a flag in case that is caught."""

    is_asked = False

    def __call__(self, number: int, frame: FrameType | None) -> None:
        self.is_asked = True
        raise KeyboardInterrupt

    @contextmanager
    def on(self, *signals: signal.Signals) -> Iterator[None]:
        previous = {number: signal.signal(number, self) for number in signals}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)


def watch(engine: Engine) -> Engine:
    """Let Ctrl-C interrupt this connection until the enclosing `interruptible` block ends."""
    if _watches and _is_main_thread():
        _watches[-1].append(engine)
    return engine


@contextmanager
def interruptible() -> Iterator[None]:
    if not _is_main_thread():  # only the main thread receives signals
        yield
        return
    ended, (reader, writer) = threading.Event(), socket.socketpair()
    writer.setblocking(False)
    _watches.append([])
    previous = signal.set_wakeup_fd(writer.fileno())
    try:
        arguments = reader, previous, _watches[-1], ended
        threading.Thread(target=_listen, args=arguments, daemon=True).start()
        yield
    finally:
        ended.set()
        signal.set_wakeup_fd(previous)
        _watches.pop()
        writer.close()


def _listen(
    reader: socket.socket, previous: int, engines: list[Engine], end: threading.Event
) -> None:
    with reader:
        while received := reader.recv(1):
            with suppress(OSError):
                os.write(previous, received)  # an event loop may have been listening
            if _raises_interrupt(signal.getsignal(received[0])) and not end.wait(_GRACE_SECONDS):
                for engine in engines:
                    with suppress(duckdb.Error):  # it has been closed
                        engine.connection.interrupt()


def _raises_interrupt(handler: object) -> bool:
    """Whether a handler raises KeyboardInterrupt, as Python's, ours and PySpark's do."""
    is_sparks = str(getattr(handler, "__module__", "")).startswith("pyspark.")
    return handler is signal.default_int_handler or isinstance(handler, Stop) or is_sparks


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()

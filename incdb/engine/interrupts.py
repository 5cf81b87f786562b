"""Making Ctrl-C prompt.

DuckDB looks for signals only between tasks, so it misses them while it waits for a long one on
another thread. A watcher hears of the signal through Python's wake-up socket, and interrupts it.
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

_PATIENCE_SECONDS = 0.25

_watches: list[list[Engine]] = []


class Stop:
    """A signal handler that acts like Ctrl-C, and remembers it in case that is swallowed."""

    is_asked = False

    def __call__(self, number: int, frame: FrameType | None) -> None:
        self.is_asked = True
        raise KeyboardInterrupt

    @contextmanager
    def on(self, *signals: signal.Signals) -> Iterator[None]:
        earlier = {number: signal.signal(number, self) for number in signals}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)


def watch(engine: Engine) -> Engine:
    """Have Ctrl-C reach this connection until the enclosing `promptly` ends."""
    if _watches and _is_main_thread():
        _watches[-1].append(engine)
    return engine


@contextmanager
def promptly() -> Iterator[None]:
    if not _is_main_thread():  # only that one gets signals
        yield
        return
    ended, (ear, bell) = threading.Event(), socket.socketpair()
    bell.setblocking(False)
    _watches.append([])
    earlier = signal.set_wakeup_fd(bell.fileno())
    try:
        arguments = ear, earlier, _watches[-1], ended
        threading.Thread(target=_listen, args=arguments, daemon=True).start()
        yield
    finally:
        ended.set()
        signal.set_wakeup_fd(earlier)
        _watches.pop()
        bell.close()


def _listen(ear: socket.socket, earlier: int, engines: list[Engine], end: threading.Event) -> None:
    with ear:
        while heard := ear.recv(1):
            with suppress(OSError):
                os.write(earlier, heard)  # an event loop may have been listening
            if _stops(signal.getsignal(heard[0])) and not end.wait(_PATIENCE_SECONDS):
                for engine in engines:
                    with suppress(duckdb.Error):  # it has been closed
                        engine.connection.interrupt()


def _stops(handler: object) -> bool:
    """Whether it raises KeyboardInterrupt. A Spark session installs one of its own that does."""
    is_sparks = str(getattr(handler, "__module__", "")).startswith("pyspark.")
    return handler is signal.default_int_handler or isinstance(handler, Stop) or is_sparks


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()

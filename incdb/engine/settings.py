"""Manages the DuckDB settings that affect the meaning of a user's SQL, or that incdb relies on.

Each is changed for one connection only, and restored afterwards. All values are text.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import duckdb

from incdb.engine.sql import join, literal
from incdb.errors import StateError

IS_DUCKDB_1 = duckdb.__version__.startswith("1.")

PINNED = {
    "default_collation": "",
    "default_null_order": "NULLS_LAST",
    "default_order": "ASC",
    "disable_timestamptz_casts": "false",
    "ieee_floating_point_ops": "true",
    "integer_division": "false",
    "scalar_subquery_error_on_multiple_rows": "true",
}
"""The values that incdb's own statements are written for."""

SEMANTIC = (
    *PINNED,
    "TimeZone",
    "Calendar",
    "binary_as_string",
    "lambda_syntax",
    "old_implicit_casting",
    "order_by_non_integer_literal",
)
"""The settings that a source is read with, and that a view keeps."""

_FILE_CACHE = "enable_external_file_cache"
"""Unlike the others, this setting can only be changed for the whole database."""

FRESH_FILES = {_FILE_CACHE: "false"} if IS_DUCKDB_1 else {}
"""DuckDB 1.5 serves a rewritten file from its cache if its modification time is unchanged."""

_OPTIONAL = ("preserve_insertion_order", "perfect_ht_threshold", *FRESH_FILES)
"""These are left unchanged if the configuration is locked."""

_known: list[str] = []
"""The settings above that exist in the installed version of DuckDB."""


class Settings:
    """One connection's settings, from `read` until `restore`."""

    def __init__(
        self, connection: duckdb.DuckDBPyConnection, run: Callable[[str], list[tuple[Any, ...]]]
    ):
        self._connection, self._run = connection, run
        self._original: dict[str, str] = {}
        self._current: dict[str, str] = {}
        self._touched: set[str] = set()
        self.read_in = 0
        """The id of the transaction in which the settings were last read."""

    def read(self) -> dict[str, str]:
        """Record the current settings for `restore`, and return those in `SEMANTIC`."""
        if not _known:
            _known[:] = list(_installed(self._connection))
        self._original = self._values(_known)
        self._current, self._touched = dict(self._original), set()
        return {name: value for name, value in self._original.items() if name in SEMANTIC}

    def get(self, name: str) -> str | None:
        """A setting's current value, if it is among those that `read` records."""
        return self._current.get(name)

    def differences(self, wanted: Mapping[str, str]) -> dict[str, str]:
        """Those of `wanted` that `change` would set."""
        skipped = _OPTIONAL if self._current.get("lock_configuration") == "true" else ()
        return {
            name: value
            for name, value in wanted.items()
            if self._current.get(name, value) != value and name not in skipped
        }

    def change(self, wanted: Mapping[str, str]) -> None:
        if not (new := self.differences(wanted)):
            return
        self._touched.update(new)
        try:
            self._run(join((f"SET {_scoped(name)} = {literal(new[name])}" for name in new), "; "))
        except duckdb.InvalidInputException as error:
            if self._current["lock_configuration"] != "true":
                raise
            needed = ", ".join(f"{name} = {value!r}" for name, value in new.items())
            raise StateError(
                f"incdb needs {needed} for its own work on the database, whose configuration is "
                "locked. Before locking it, name those settings in allowed_configs."
            ) from error
        self._current.update(new)

    @contextmanager
    def changed(self, wanted: Mapping[str, str]) -> Iterator[None]:
        before = {name: self._current[name] for name in self.differences(wanted)}
        self.change(wanted)
        try:
            yield
        finally:
            with suppress(duckdb.Error):  # the transaction has failed, and `restore` follows it
                self.change(before)

    def restore(self) -> None:
        """Undo all changes. A setting that was inherited from the database is inherited again."""
        if names := sorted(self._touched):
            with suppress(duckdb.Error):  # a fatal error has closed the database
                self._run(join((f"RESET {_scoped(name)}" for name in names), "; "))
                self._current.update(self._values(names))
                self.change(self._original)

    def _values(self, names: Iterable[str]) -> dict[str, str]:
        values = join(f"current_setting('{name}')::VARCHAR" for name in names)
        self.read_in, *texts = self._run(f"SELECT txid_current(), {values}")[0]
        found = ["ASC" if text == "ASCENDING" else text for text in texts]
        return dict(zip(names, found, strict=True))  # an order has two spellings


def _installed(connection: duckdb.DuckDBPyConnection) -> Iterator[str]:
    """The settings that exist. A cursor tries them, since an error may end an open transaction."""
    with connection.cursor() as cursor:
        for name in (
            *SEMANTIC,
            *_OPTIONAL,
            "search_path",
            "file_search_path",
            "lock_configuration",
        ):
            with suppress(duckdb.CatalogException):
                cursor.execute(f"SELECT current_setting('{name}')")
                yield name


def _scoped(name: str) -> str:
    return f"GLOBAL {name}" if name == _FILE_CACHE else f"SESSION {name}"


def known(values: Mapping[str, str]) -> dict[str, str]:
    """Only the settings that this DuckDB has. A view may have been made with another version."""
    return {name: value for name, value in values.items() if name in _known}

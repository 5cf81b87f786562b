"""DuckDB's settings: those that decide what a user's SQL means, and those that incdb's relies on.

Each is changed for one connection only, and put back afterwards. Values are text.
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

OF_MEANING = (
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
"""It is the one that can only be changed for the whole database."""

FRESH_FILES = {_FILE_CACHE: "false"} if IS_DUCKDB_1 else {}
"""DuckDB 1.5 serves a rewritten file from its cache if the modification time has stayed."""

_OF_SPEED = ("preserve_insertion_order", "perfect_ht_threshold", *FRESH_FILES)
"""incdb does without these where the configuration is locked."""

_known: list[str] = []
"""Those of all these that the installed DuckDB has. It phases some out."""


class Settings:
    """One connection's settings, from `read` until `restore`."""

    def __init__(self, run: Callable[[str], list[tuple[Any, ...]]]):
        self._run = run
        self._found: dict[str, str] = {}
        self._now: dict[str, str] = {}
        self._touched: set[str] = set()

    def read(self) -> dict[str, str]:
        """Note the settings as they are, outside a transaction. Gives those of meaning."""
        if not _known:
            others = ("search_path", "file_search_path", "lock_configuration")
            _known[:] = list(filter(self._exists, (*OF_MEANING, *_OF_SPEED, *others)))
        self._found = self._values(_known)
        self._now, self._touched = dict(self._found), set()
        return {name: value for name, value in self._found.items() if name in OF_MEANING}

    def differences(self, wanted: Mapping[str, str]) -> dict[str, str]:
        """Those of `wanted` that `change` would set."""
        skipped = _OF_SPEED if self._now.get("lock_configuration") == "true" else ()
        return {
            name: value
            for name, value in wanted.items()
            if self._now.get(name, value) != value and name not in skipped
        }

    def change(self, wanted: Mapping[str, str]) -> None:
        if not (new := self.differences(wanted)):
            return
        self._touched.update(new)
        try:
            self._run(join((f"SET {_scoped(name)} = {literal(new[name])}" for name in new), "; "))
        except duckdb.InvalidInputException as error:
            if self._now["lock_configuration"] != "true":
                raise
            needed = ", ".join(f"{name} = {value!r}" for name, value in new.items())
            raise StateError(
                f"incdb needs {needed} for its own work on the database, whose configuration is "
                "locked. Before locking it, name those settings in allowed_configs."
            ) from error
        self._now.update(new)

    @contextmanager
    def changed(self, wanted: Mapping[str, str]) -> Iterator[None]:
        before = {name: self._now[name] for name in self.differences(wanted)}
        self.change(wanted)
        try:
            yield
        finally:
            with suppress(duckdb.Error):  # the transaction has failed, and `restore` follows it
                self.change(before)

    def restore(self) -> None:
        """A setting that had the database's value goes back to following that."""
        if names := sorted(self._touched):
            with suppress(duckdb.Error):  # a fatal error has closed the database
                self._run(join((f"RESET {_scoped(name)}" for name in names), "; "))
                self._now.update(self._values(names))
                self.change(self._found)

    def _values(self, names: Iterable[str]) -> dict[str, str]:
        values = join(f"current_setting('{name}')::VARCHAR" for name in names)
        found = ["ASC" if v == "ASCENDING" else v for v in self._run(f"SELECT {values}")[0]]
        return dict(zip(names, found, strict=True))  # an order has two spellings

    def _exists(self, name: str) -> bool:
        with suppress(duckdb.CatalogException):
            return bool(self._values([name]))
        return False


def _scoped(name: str) -> str:
    return f"GLOBAL {name}" if name == _FILE_CACHE else f"SESSION {name}"


def known(values: Mapping[str, str]) -> dict[str, str]:
    """Those that this DuckDB has. A view may have been made with another."""
    return {name: value for name, value in values.items() if name in _known}

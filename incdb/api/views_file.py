"""Reading `views.toml`, and checking each of its views against its source."""

import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from incdb import paths
from incdb.api import settings
from incdb.api.baskets import Baskets
from incdb.api.definition import BASKETS_DEFAULTS, VIEW_DEFAULTS, Arguments
from incdb.errors import Error, UsageError
from incdb.paths import PathLike
from incdb.queries import registry
from incdb.queries.options import REQUIRED
from incdb.queries.spec import Spec
from incdb.sources.lines.source import Source
from incdb.views.catalog import Definition
from incdb.wording import alternatives

_THRESHOLDS = {"min_support", "min_count"}


@dataclass
class Entry:
    """One view of the file."""

    file: str
    name: str
    table: Arguments
    """Its keys, including those that it takes from `[defaults]`."""
    inherited: Collection[str] = ()
    """The keys that come from `[defaults]`."""
    wanted: tuple[Source, Definition] | None = None
    """Set by `resolve`, which is skipped if the table is exactly the stored view's definition."""

    def inherit(self, defaults: Arguments) -> None:
        """Add the defaults that the view does not set and that its kind of query accepts."""
        own = self.table
        replaced = own.keys() | (_THRESHOLDS if _THRESHOLDS & own.keys() else set())
        offered = {key: value for key, value in defaults.items() if key not in replaced}
        self.table, self.inherited = offered | own, offered
        accepted = _keys_of(self._spec())
        self.table = {key: value for key, value in offered.items() if key in accepted} | own

    def resolve(self, make_baskets: Callable[..., Baskets]) -> None:
        """Make the calls of `baskets`, the query and `materialize`, without mining."""
        with self.locating():
            settings.check_name(self.name)
        spec = self._spec()
        self._check_keys(spec)
        with self.locating():
            baskets = make_baskets(**self._given(BASKETS_DEFAULTS))
            query = baskets.query(spec.query, **self._given(spec.options()))
            self.wanted = query._definition(**VIEW_DEFAULTS | self._given(VIEW_DEFAULTS))

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Add the view and the key to any error."""
        try:
            yield
        except Error as error:
            raise self.mistake(error.argument, str(error), type(error)) from error

    def mistake(self, key: str | None, message: str, kind: type[Error] = UsageError) -> Error:
        place = f"view {self.name!r}"
        if key:
            place += f", key {key!r} of [defaults]" if key in self.inherited else f", key {key!r}"
        return kind(
            f"Nothing was changed, since {self.file} has a mistake in {place}:\n{message}",
            argument=key,
            value=self.table.get(key or ""),
        )

    def _spec(self) -> type[Spec]:
        if "query" not in self.table:
            return registry.infer(self.table)
        with self.locating():
            return registry.find(self.table["query"])

    def _check_keys(self, spec: type[Spec]) -> None:
        known = _keys_of(spec)
        for key in self.table.keys() - known:
            hint = alternatives(key, known)
            raise self.mistake(key, f"A view of {spec.query} has no such key.{hint}")
        required = (key for key, option in spec.options().items() if option.default is REQUIRED)
        for key in ("source", *required):
            if key not in self.table:
                raise self.mistake(key, "It is missing.")
        for key in ("source", "item_info"):
            if not isinstance(self.table.get(key, ""), str):
                raise self.mistake(key, "It must be text: a table's name, a SELECT or a path.")

    def _given(self, keys: Collection[str]) -> Arguments:
        return {key: value for key, value in self.table.items() if key in keys}


def read_entries(file: PathLike) -> list[Entry]:
    try:
        document = tomllib.loads(paths.checked(file, "apply").read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {file}: {getattr(error, 'strerror', error)}.") from error
    views, defaults = document.pop("views", None), document.pop("defaults", {})
    strays = list(document) if isinstance(defaults, dict) else ["defaults"]
    if isinstance(views, dict):
        strays += [name for name, table in views.items() if not isinstance(table, dict)]
    if strays or not isinstance(views, dict):
        has = f"has a stray key {strays[0]!r}" if strays else "has no views"
        raise UsageError(
            f"{file} {has}. Each view is a table that begins [views.NAME], and the keys that they "
            "share are in [defaults]."
        )
    known = dict.fromkeys(key for spec in registry.SPECS.values() for key in _keys_of(spec))
    for key in defaults.keys() - known:
        raise UsageError(
            f"Nothing was changed, since {file} has a mistake in [defaults], key {key!r}:\n"
            f"No view has such a key.{alternatives(key, known)}",
            argument=key,
        )
    entries = [Entry(str(file), name, table) for name, table in views.items()]
    for entry in entries:
        entry.inherit(defaults)
    return entries


def _keys_of(spec: type[Spec]) -> list[str]:
    return ["query", *BASKETS_DEFAULTS, *spec.options(), *VIEW_DEFAULTS]

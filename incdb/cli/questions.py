"""The options that say what to mine. They are generated from the specs in the registry."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from incdb.cli.app import Group
from incdb.cli.baskets import missing_as_usage_error
from incdb.cli.options import panel, share
from incdb.cli.spelling import flag_of
from incdb.errors import UsageError
from incdb.queries import registry
from incdb.queries.options import PARAMS, Option, ValueType, unchecked
from incdb.queries.spec import Spec

if TYPE_CHECKING:
    from incdb import Baskets, Query


@dataclass(frozen=True, kw_only=True)
class QueryOptions(Group):
    """A group of options of queries. `with_options` gives a subclass its fields."""

    options: ClassVar[Mapping[str, Option]]

    def given(self) -> dict[str, Any]:
        return {name: _argument(self.options[name], v) for name, v in super().given().items()}

    def ask(self, baskets: "Baskets", spec: type[Spec]) -> "Query":
        arguments = {name: value for name, value in self.given().items() if name != "query"}
        with missing_as_usage_error():
            return baskets.query(spec.query, **arguments)


G = TypeVar("G", bound=type[QueryOptions])


def with_options(options: Mapping[str, Option]) -> Callable[[G], G]:
    """A class decorator that adds one field for each option."""

    def decorate(group: G) -> G:
        group.options = options
        for name, each in options.items():
            kind = each.type.cli_type
            group.__annotations__[name] = kind if kind is bool else kind | None
            setattr(group, name, _field(name, each))
        dataclass(frozen=True, kw_only=True)(group)
        return group

    return decorate


def pick(spec: type[Spec], *names: str) -> dict[str, Option]:
    return {name: spec.options()[name] for name in names}


def _field(name: str, option: Option) -> object:
    """An option that is true by default is turned off by `--no-…`."""
    flags = [flag_of(f"no_{name}")] if option.default is True else option.flags
    parser = share if option.type.metavar == "SHARE" else None
    return panel(option.panel)(option.help, option.type.metavar, *flags, parser=parser)


def _argument(option: Option, parsed: Any) -> object:
    if option.type is PARAMS:
        return dict(map(_parameter, parsed))
    return not option.default if option.type.cli_type is bool else option.type.from_cli(parsed)


def _parameter(assignment: str) -> tuple[str, object]:
    name, equals, text = assignment.partition("=")
    if not (name and equals):
        raise UsageError(f"--param takes NAME=VALUE, such as limit=50; not {assignment!r}.")
    try:
        return name, json.loads(text, parse_float=Decimal, parse_constant=str)
    except (ValueError, RecursionError):
        if text.startswith("["):
            raise UsageError(f'Write the list in --param {name} as JSON: ["a", "b"].') from None
        return name, text


def _kinds_with(name: str) -> list[str]:
    return [query for query, spec in registry.SPECS.items() if name in spec.options()]


def _help_by_kind(name: str) -> str:
    """An option's help. If it differs between kinds of query, each text names its kinds."""
    kinds: dict[str, list[str]] = {}
    for query in _kinds_with(name):
        kinds.setdefault(registry.SPECS[query].options()[name].help, []).append(query)
    if len(kinds) == 1:
        return next(iter(kinds))
    return "\n\n".join(f"For {', '.join(queries)}: {text}" for text, queries in kinds.items())


def _merged(specs: Iterable[type[Spec]]) -> dict[str, Option]:
    """The options of several kinds. A name such as `within` can take other values in each."""
    merged: dict[str, Option] = {}
    for spec in specs:
        for name, option in spec.options().items():
            first = merged.setdefault(name, option)
            if option.type.metavar not in first.type.metavar.split("|"):
                values = replace(first.type, metavar=f"{first.type.metavar}|{option.type.metavar}")
                merged[name] = replace(first, type=values)
    return {name: replace(option, help=_help_by_kind(name)) for name, option in merged.items()}


def _count_or_none(text: str) -> object:
    return None if text == "none" else int(text) if text.isdecimal() else text


_KINDS = ", ".join(registry.SPECS)
_QUERY = Option(
    unchecked("KIND"), f"The kind of query: {_KINDS}. By default, the other options decide."
)
_ALL = {"query": _QUERY} | _merged(registry.SPECS.values())
_ALTERABLE = {
    name
    for spec in registry.SPECS.values()
    for name, option in spec.options().items()
    if option.alterable
}
_FLOOR = Option(
    ValueType(lambda value, name: value, "N", from_cli=_count_or_none),
    "The minimum number of baskets (for sequences, customers). 'none' removes this threshold.",
)


@with_options(pick(Spec, "where", "params"))
class ConstraintOptions(QueryOptions):
    pass


@with_options({name: _ALL[name] for name in _ALL if name in _ALTERABLE} | {"min_count": _FLOOR})
class AlterOptions(QueryOptions):
    pass


@with_options(_ALL)
class AnyQuery(QueryOptions):
    """The options of all kinds. Without `--query`, the options that are given imply the kind."""

    def of(self, baskets: "Baskets", default: str = registry.DEFAULT) -> "Query":
        given = self.given()
        named = given.pop("query", None)
        if named is None:
            spec = registry.infer(given, default)
        elif named.replace("-", "_") in registry.SPECS:
            spec = registry.find(named.replace("-", "_"))
        else:
            raise UsageError(f"--query is one of {_KINDS}; not {named!r}.")
        for name in sorted(given.keys() - spec.options().keys()):
            flag, kinds = (self.options[name].flags or [flag_of(name)])[-1], _kinds_with(name)
            raise UsageError(
                f"{flag} is not for --query {named}."
                if named
                else f"{flag} is for {' or '.join(kinds)}, but the other options ask for "
                f"{spec.query}. Give --query {kinds[0]}, or leave it out."
            )
        return self.ask(baskets, spec)


@with_options(
    {name: replace(o, flags=tuple(f for f in o.flags if f != "-n")) for name, o in _ALL.items()}
)
class EvaluatedQuery(AnyQuery):
    """The same without the flag `-n`, which `evaluate` needs for the number of suggestions."""

"""Declares a query's options. One declaration serves Python, `views.toml` and the command line."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any

from incdb import arguments
from incdb.errors import UsageError
from incdb.sources.types import one_or_more

REQUIRED = MISSING
"""The default of an option that must be given."""

SUMS = {"customers": "customer", "value": "value"}
"""The sums that an answer can show and be ranked by, each with the column that it needs."""

TRIMMING = "Trimming and measures"
"""A heading in `--help` that several kinds share."""


@dataclass(frozen=True)
class ValueType:
    """The values that an option takes."""

    check: Callable[[Any, str], object]
    """Given a user's value (never None) and the option's name, returns the value to store."""
    metavar: str
    cli_type: Any = str
    """The type that the command line parses. A list means that the option may be repeated."""
    show: Callable[[Any], object] = lambda stored: stored
    """The reverse of `check`, for `View.definition`."""
    from_cli: Callable[[Any], object] = lambda parsed: parsed
    """Converts what the command line parsed to the argument that a Python call takes."""


@dataclass(frozen=True)
class Option:
    type: ValueType
    help: str
    default: object = None
    """In the form that a user would give."""
    panel: str = "Question"
    """The heading under which `--help` lists it."""
    flags: tuple[str, ...] = ()
    """Its names on the command line, if they are not simply `--its-name`."""
    alterable: bool = False
    """Whether a stored view can take a new value without being rebuilt."""

    def field(self) -> Any:
        """A dataclass field that adds this option to a spec."""
        if self.default is REQUIRED:
            return field(metadata={"option": self})
        default = partial(self.check, None, "default")
        return field(default_factory=default, metadata={"option": self})

    def is_default(self, stored: object) -> bool:
        return self.default is not REQUIRED and stored == self.check(None, "default")

    def check(self, value: object, name: str) -> object:
        """The value to store. None stands for the default."""
        value = self.default if value is None else value
        if value is REQUIRED:
            raise UsageError(f"{name} must be given. {self.help}", argument=name)
        return None if value is None else self.type.check(value, name)


def option(values: ValueType, text: str, default: object = None, **settings: Any) -> Any:
    """Declare a field of a spec as an option. `settings` are the other fields of `Option`."""
    return Option(values, text, default, **settings).field()


def choice(metavar: str, *choices: str) -> ValueType:
    return ValueType(lambda value, name: arguments.one_of(value, choices, name), metavar)


def unchecked(metavar: str) -> ValueType:
    """For a value that only the source can check, which `Miner.bind` must then do."""
    return ValueType(lambda value, name: value, metavar)


def to_float(fraction: str) -> float:
    return float(Fraction(fraction))


def _split_names(lists: list[str]) -> object:
    names = [name.strip() for name in ",".join(lists).split(",")]
    return "all" if names == ["all"] else names


def measure_names(check: Callable[[Any, str], object]) -> ValueType:
    """A list of measures, or "all". The command line takes them separated by commas."""
    return ValueType(check, "NAMES", list[str], from_cli=_split_names)


def _dump_params(params: object, name: str) -> object:
    from incdb import cfq  # imports sqlglot

    if not isinstance(params, Mapping):
        message = f"params must map names to values, not be a {type(params).__name__}."
        raise UsageError(message, argument=name, value=params)
    return cfq.dump_params(params)


def load_params(stored: Mapping[str, Any]) -> dict[str, object]:
    from incdb import cfq  # imports sqlglot

    return cfq.load_params(stored)


COUNT = ValueType(arguments.positive_int, "N", int)
SHARE = ValueType(arguments.share, "SHARE", float, to_float)
SHARE_OR_ZERO = ValueType(partial(arguments.share, zero=True), "SHARE", float, to_float)
RATIO = ValueType(arguments.ratio, "NUMBER", float, to_float)
FLOAT = ValueType(
    lambda value, name: to_float(arguments.ratio(value, name) or "0"), "NUMBER", float
)
FLAG = ValueType(arguments.flag, "", bool)
COLUMNS = ValueType(arguments.column_names, "COLUMN", list[str], one_or_more)
PARAMS = ValueType(_dump_params, "NAME=VALUE", list[str], load_params)

MIN_SUPPORT = Option(SHARE, "The minimum share of baskets, such as 0.01.", alterable=True)
MIN_COUNT = Option(COUNT, "The minimum number of baskets.", alterable=True)
MIN_LIFT = Option(
    RATIO,
    "The minimum lift: the count divided by the count expected by chance.",
    panel=TRIMMING,
    alterable=True,
)
SINCE_LAUNCH = Option(
    FLAG,
    "Measure each result only in the baskets since its newest item was first sold. It needs "
    "--time.",
    False,
)
ADJUST = Option(
    ValueType(arguments.column_names, "STRATUM", list[str], one_or_more),
    "Compute the lift among similar baskets. Give 'size', a period such as 'week', or a "
    "column. May be repeated.",
    default=(),
)

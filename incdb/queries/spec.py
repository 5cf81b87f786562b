"""The base of every kind's spec: the checked arguments of a query, and their description."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from math import ceil
from typing import Any, ClassVar, Self

from incdb.errors import UsageError
from incdb.messages import Mention, Message
from incdb.mining.question import Question
from incdb.presentation import Presentation
from incdb.queries.options import COLUMNS, PARAMS, Option, option, unchecked
from incdb.wording import alternatives, counted


@dataclass(frozen=True, kw_only=True)
class Spec(Question):
    """A kind of query subclasses this, and declares each of its options as a field.

    A view stores the fields as JSON, so a new field needs a default. Combinations of options are
    checked in `__post_init__`.
    """

    query: ClassVar[str]
    """The name of the kind: its method of `Baskets`, its command, and `query` in `views.toml`."""
    help: ClassVar[str]
    """One sentence for `incdb --help`."""
    miner: ClassVar[str]
    """Its `Miner` class as "module:Class". The module is imported when it is first needed."""
    presentation: ClassVar[Presentation] = Presentation()
    """How a report shows its answer. By default that is a plain table."""
    item_columns: ClassVar[tuple[str, ...]]
    """The columns that tell the rows of one segment apart. The answer also has a `count`."""
    analyses: ClassVar[tuple[str, ...]] = ()
    """The optional methods of queries and views that it supports, such as "compare"."""
    compared_measures: ClassVar[tuple[str, ...]] = ("count", "support")
    """The measures that a comparison shows for each of its two parts."""
    implied_by: ClassVar[tuple[str, ...]] = ()
    """The options that select this kind in `views.toml` or a command that names no kind."""
    follows_customers: ClassVar[bool] = False
    """Whether it reads each customer's baskets in order, and so needs `customer` and `time`."""

    where: str | None = option(
        unchecked("CONDITION"),
        "A constraint on the items, such as 'sum(S.price) <= 50'. S is all the items of a "
        "result, lhs and rhs are a rule's sides, and price is a column of --item-info.",
    )
    params: dict[str, Any] = option(
        PARAMS,
        "The value of $NAME in --where, as JSON or text. May be repeated.",
        {},
        flags=("--param", "--params"),
    )
    by: tuple[str, ...] = option(
        COLUMNS,
        "Give a separate answer for each value of this column, such as a store. May be repeated.",
        (),
    )
    label: str | None = None
    attributes: tuple[str, ...] = field(default=(), compare=False)
    """The columns of the item info that the query reads, apart from the label."""

    # Arguments

    @classmethod
    def options(cls) -> dict[str, Option]:
        return {each.name: each.metadata["option"] for each in fields(cls) if each.metadata}

    @classmethod
    def from_arguments(cls, given: Mapping[str, object]) -> Self:
        """Check a user's arguments. One that is missing or None takes its default."""
        options = cls.options()
        for name in given.keys() - options.keys():
            message = f"{cls.query} has no argument {name!r}.{alternatives(name, options)}"
            raise UsageError(message, argument=name)
        values = {name: each.check(given.get(name), name) for name, each in options.items()}
        return cls(**cls.with_implied(values))

    @classmethod
    def with_implied(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Fill in the checked values whose defaults depend on other options."""
        return values

    def arguments(self) -> dict[str, object]:
        """The reverse of `from_arguments`, without the options that have their defaults."""
        return {
            name: each.type.show(value)
            for name, each in self.options().items()
            if (value := getattr(self, name)) is not None and not each.is_default(value)
        }

    def altered(self, changes: Mapping[str, object]) -> Self:
        """The same query with the new values that were passed to `View.alter`.

        A lone `min_support` or `min_count` is replaced by either. If the query has both, the one
        that is not mentioned stays, and None removes one. For other options None changes nothing.
        """
        options = {name: each for name, each in self.options().items() if each.alterable}
        values: dict[str, Any] = {}
        for name, value in changes.items():
            if value is not None and name not in options:
                alterable = Message.joined(", ", map(Mention, options))
                hint = alterable and " It can alter " + alterable + "."
                message = Message(
                    "A view of {} has no {} to alter.{}", self.query, Mention(name), hint
                )
                raise UsageError(message, argument=name, value=value)
            if value is not None:
                values[name] = options[name].check(value, name)
        thresholds = {"min_support", "min_count"} & options.keys()
        if self.min_support and self.min_count:
            removable = thresholds if "min_count" in values else {"min_count"}
            values = dict.fromkeys(removable & changes.keys()) | values
        elif thresholds & values.keys():
            values = dict.fromkeys(thresholds) | values
        return replace(self, **values)

    def for_sample(self, share: Fraction) -> Self:
        """The query that `explain` runs on this share of the baskets."""
        if not self.min_count:
            return self
        scaled: dict[str, Any] = {"min_count": max(2, ceil(self.min_count * share))}
        return replace(self, **scaled)

    @property
    def identity(self) -> list[str]:
        """The columns that tell one row of the answer from another."""
        return [*self.by, *self.item_columns]

    @property
    def depends_on_newest_time(self) -> bool:
        """If so, lines that are dated in the future are left out, as they are from a window."""
        return False

    @property
    def needs_times(self) -> bool:
        """If so, the baskets that have no time are left out."""
        return self.follows_customers or self.since_launch

    def row_parts(self, values: list[object]) -> list[object]:
        """The groups of items in a row, given a user's value for each of the `item_columns`."""
        return values

    def check_analysis(self, call: str) -> None:
        """Raise an error if an option rules out a method, such as "compare" or "recommend"."""

    def check_periods(self, *lengths: int) -> None:
        """Raise an error if periods of these lengths cannot be compared."""

    # Descriptions

    def describe_baskets(self) -> dict[str, str]:
        """Topics of `Result.question` that say what is counted."""
        strata = " and ".join(self.adjust)
        return {"Like baskets": f"those of the same {strata}"} if strata else {}

    def describe_thresholds(self, count: int, whose: str | None) -> Iterator[str]:
        """Phrases for the topic `Thresholds`.

        `count` is what the threshold came to. `whose` names the baskets of which `min_support` is
        a share, such as "a period's", and is None if they are all the baskets.
        """
        counts = []
        if self.min_support:
            counts.append(f"{percent(self.min_support)} of {whose or 'all'} baskets")
        if self.min_count or not (self.min_support or self.by):
            counts.append(counted(self.min_count or count, "basket"))
        if counts:
            yield f"a count of at least {' and '.join(counts)}"

    def describe_kept(self) -> Iterator[str]:
        """Phrases for the topic `Kept`: which of the rows that reach the thresholds are shown."""
        yield from ()

    def describe_plan(self) -> Iterator[str]:
        """Sentences for `explain`."""
        if self.adjust:
            yield f"Counts are set against chance among baskets of one {' and '.join(self.adjust)}."

    @property
    def no_baskets_note(self) -> str:
        """Why the answer is empty, if there was no basket to count."""
        return "There are no baskets."

    @property
    def empty_period_advice(self) -> str:
        """What an error adds when a compared period has no baskets."""
        return Message("{SUMMARY} shows the time that they span.")


def percent(share: str) -> str:
    return f"{float(100 * Fraction(share)):.6f}".rstrip("0").rstrip(".") + "%"

"""The options of `rules`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from incdb.arguments import invalid, one_of
from incdb.errors import SourceError, UsageError
from incdb.messages import Mention, Message
from incdb.queries.frequent.spec import RANK_BY_HELP, FrequentSpec
from incdb.queries.options import (
    ADJUST,
    FLAG,
    SHARE_OR_ZERO,
    SINCE_LAUNCH,
    SUMS,
    TRIMMING,
    ValueType,
    choice,
    measure_names,
    option,
    unchecked,
)
from incdb.queries.rules.presentation import PRESENTATION
from incdb.queries.spec import percent


def _check_measures(value: object, name: str) -> tuple[str, ...]:
    from incdb.mining.measures import formulas  # imports sqlglot

    return formulas.chosen(value)


def _check_ranking(value: object, name: str) -> str:
    from incdb.mining.measures import formulas  # imports sqlglot

    return one_of(value, ["count", *formulas.FORMULAS, *SUMS], name)


MEASURES = measure_names(_check_measures)


@dataclass(frozen=True, kw_only=True)
class RuleSpec(FrequentSpec):
    """The options of every kind of query whose rows are rules."""

    noun = "rule"
    item_columns = ("lhs", "rhs")
    compared_measures = ("count", "support", "confidence", "lift")
    has_sides = needs_side_counts = True
    one_per_itemset = False

    min_confidence: str | None = option(
        SHARE_OR_ZERO,
        "The minimum confidence, such as 0.6: how often a rule's right side is bought, given "
        "that its left side is.",
        alterable=True,
    )
    redundant: bool = option(
        FLAG,
        "Leave out a rule if its confidence is no higher than with only a part of its left side.",
        True,
        panel=TRIMMING,
    )
    per: str | None = option(
        choice("SIDE", "lhs", "rhs"),
        "Apply --top to each left side (lhs) or each right side (rhs). Rules are then ranked by "
        "lift, unless you give --rank-by.",
        panel=TRIMMING,
    )
    rank_by: str = option(ValueType(_check_ranking, "MEASURE"), RANK_BY_HELP, panel=TRIMMING)
    measures: tuple[str, ...] = option(
        MEASURES,
        "Extra columns to add, such as 'conviction,p_value'. 'all' adds every measure.",
        (),
        panel=TRIMMING,
    )

    @classmethod
    def with_implied(cls, values: dict[str, Any]) -> dict[str, Any]:
        if not (values["min_confidence"] or values["min_lift"] or values["rank_by"]):
            message = Message(
                "Rules need {min_confidence} (a number from 0 to 1), {min_lift} or {rank_by}."
            )
            raise UsageError(message, argument="min_confidence")
        values["min_confidence"] = values["min_confidence"] or "0"
        values["rank_by"] = values["rank_by"] or _default_ranking(values["per"])
        return super().with_implied(values)

    def arguments(self) -> dict[str, object]:
        found = super().arguments()
        if self.rank_by == _default_ranking(self.per):
            del found["rank_by"]
        return found

    @property
    def is_ranked_by_count(self) -> bool:
        return self.rank_by == "count" and not self.per

    def without_top(self) -> Self:
        return FrequentSpec.without_top(replace(self, per=None))

    def describe_measures(self) -> Iterator[str]:
        if self.min_confidence and Fraction(self.min_confidence):
            yield f"a confidence of at least {percent(self.min_confidence)}"
        yield from super().describe_measures()

    def describe_kept(self) -> Iterator[str]:
        if not self.redundant:
            yield "only rules that are more confident than any with a part of their left side"
        if self.one_per_itemset:
            yield "only the most confident of the rules over the same items"
        if self.top:
            each = {None: "", "lhs": " for each left side", "rhs": " for each right side"}[self.per]
            yield f"the top {self.top:,} by {self.rank_by}{each}, with ties"


@dataclass(frozen=True, kw_only=True)
class Rules(RuleSpec):
    query = "rules"
    help = "Find rules: items that predict other items in the same basket."
    miner = "incdb.queries.rules.miner:BasketRuleMiner"
    presentation = PRESENTATION
    analyses = ("compare", "digest", "contrast", "evaluate", "ceiling", "border", "tracked")
    implied_by = (
        "min_confidence",
        "min_lift",
        "rank_by",
        "one_per_itemset",
        "lhs_level",
        "rhs_level",
    )

    adjust: tuple[str, ...] = ADJUST.field()
    one_per_itemset: bool = option(
        FLAG,
        "Of the rules that have the same items, keep only the most confident.",
        False,
        panel=TRIMMING,
    )
    since_launch: bool = SINCE_LAUNCH.field()
    lhs_level: str | None = option(
        unchecked("COLUMN"),
        "A column of --item-info, such as a category, to use in place of the items on a rule's "
        "left side.",
    )
    rhs_level: str | None = option(unchecked("COLUMN"), "Like --lhs-level, for the right side.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, level in self.levels.items():
            if not isinstance(level, str):
                raise invalid(level, name, Message("the name of one column of {item_info}"))
        if self.since_launch and self.adjust:
            message = Message(
                "{since_launch} and adjust each choose the baskets of the lift. Give only one."
            )
            raise UsageError(message, argument="adjust")
        if self.levels and "size" in self.adjust:
            message = Message(
                "{adjust} counts items, so it cannot be given with {}.",
                Mention(min(self.levels)),
                adjust="size",
            )
            raise UsageError(message, argument="adjust", value="size")

    @property
    def levels(self) -> dict[str, str]:
        """`lhs_level` and `rhs_level` by name, if they are given."""
        given = {"lhs_level": self.lhs_level, "rhs_level": self.rhs_level}
        return {name: level for name, level in given.items() if level is not None}

    @property
    def has_separate_sides(self) -> bool:
        return self.lhs_level != self.rhs_level

    def item_types(self, stored: str, attributes: Mapping[str, str]) -> dict[str, str]:
        """The type in which items are mined, under the key "s" (the whole itemset).

        If `lhs_level` or `rhs_level` gives the two sides different types, items are mined as text,
        and the keys "lhs" and "rhs" have the real type of each side that is not text.
        """
        types = {"lhs": stored, "rhs": stored}
        for name, level in self.levels.items():
            if level not in attributes:
                message = Message(
                    "There is no longer a column {!r} (given as {}) in {item_info}.",
                    level,
                    Mention(name),
                )
                raise SourceError(message, argument=name, value=level)
            types[name.removesuffix("_level")] = attributes[level]
        if types["lhs"] == types["rhs"]:
            return {"s": types["lhs"]}
        return {"s": "VARCHAR"} | {side: kind for side, kind in types.items() if kind != "VARCHAR"}

    def check_analysis(self, call: str) -> None:
        super().check_analysis(call)
        if self.levels and call not in ("compare", "digest", "contrast", "ceiling"):
            name = min(self.levels)
            message = Message(
                "{} is for rules between items, not for rules with {}.", call, Mention(name)
            )
            raise UsageError(message, argument=name)

    def describe_baskets(self) -> dict[str, str]:
        sides = f"{self.lhs_level or 'items'} on the left, {self.rhs_level or 'items'} on the right"
        return super().describe_baskets() | ({"Levels": sides} if self.levels else {})

    def describe_plan(self) -> Iterator[str]:
        yield from super().describe_plan()
        if self.levels:
            yield f"The baskets are mined with {self.describe_baskets()['Levels']}."


def _default_ranking(per: str | None) -> str:
    return "lift" if per else "count"

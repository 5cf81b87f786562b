"""The options that say what to mine. A new one is a new field."""

import json
from dataclasses import dataclass, fields, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated, Any, cast

from incdb.cli.app import Group
from incdb.cli.baskets import names_checked
from incdb.cli.options import panel, share
from incdb.errors import UsageError

if TYPE_CHECKING:
    from incdb import Baskets, Query

question, _trim = panel("Question"), panel("Trimming and measures")
score = panel("Related items")

PARTNERS = "The most partners of an item; 20."

Count = Annotated[int | None, question("The least number of baskets.", "N")]
Support = Annotated[
    float | None, question("The least share of baskets, such as 0.01.", "SHARE", parser=share)
]
Confidence = Annotated[
    float | None, question("A rule's least confidence, such as 0.6.", "SHARE", parser=share)
]
Adjust = Annotated[
    list[str] | None,
    question(
        "Set counts against like baskets: size, a period or a column; may be repeated.", "STRATUM"
    ),
]
By = Annotated[list[str] | None, question("Mine its values apart; may be repeated.", "COLUMN")]


@dataclass(frozen=True, kw_only=True)
class Threshold(Group):
    min_support: Support = None
    min_count: Count = None


@dataclass(frozen=True, kw_only=True)
class Constraint(Group):
    where: Annotated[str | None, question("Such as 'sum(S.price) <= 50'.", "CONDITION")] = None
    params: Annotated[
        list[str] | None,
        question(
            "The value of $NAME, as JSON or text; may be repeated.",
            "NAME=VALUE",
            "--param",
            "--params",
        ),
    ] = None

    def given(self) -> dict[str, Any]:
        given = super().given()
        if self.params:
            given["params"] = dict(map(_parameter, self.params))
        return given


@dataclass(frozen=True, kw_only=True)
class _Question(Constraint, Threshold):
    by: By = None
    top: Annotated[int | None, _trim("The most frequent; needs no threshold.", "N")] = None
    rank_by: Annotated[str | None, _trim("Take --top by this measure.", "MEASURE")] = None
    min_customers: Annotated[int | None, question("The least number of customers.", "N")] = None


@dataclass(frozen=True, kw_only=True)
class ItemsetQuestion(_Question):
    kind: Annotated[str | None, _trim("all, closed or maximal itemsets.", "KIND")] = None

    def of(self, baskets: "Baskets") -> "Query":
        with names_checked():
            return baskets.itemsets(**self.given())


@dataclass(frozen=True, kw_only=True)
class _Rules(_Question):
    min_confidence: Confidence = None
    per: Annotated[str | None, _trim("Take --top for each lhs, or each rhs.", "SIDE")] = None
    min_lift: Annotated[float | None, _trim("A rule's least lift.", "NUMBER")] = None
    no_redundant: Annotated[
        bool, _trim("Drop a rule if a simpler one is as confident.", "", "--no-redundant")
    ] = False
    measures: Annotated[
        list[str] | None, _trim("More columns, such as conviction,p_value; or all.", "NAMES")
    ] = None

    def arguments(self) -> dict[str, Any]:
        given = self.given()
        given["redundant"] = not given.pop("no_redundant", False)
        if self.measures:
            names = [name.strip() for name in ",".join(self.measures).split(",")]
            given["measures"] = "all" if names == ["all"] else names
        return given


@dataclass(frozen=True, kw_only=True)
class RuleQuestion(_Rules):
    adjust: Adjust = None

    def of(self, baskets: "Baskets") -> "Query":
        with names_checked():
            return baskets.rules(**self.arguments())


@dataclass(frozen=True, kw_only=True)
class NextQuestion(_Rules):
    within: Annotated[str | None, question("Any basket this soon after, as '14 days'.", "TIME")] = (
        None
    )

    def of(self, baskets: "Baskets") -> "Query":
        with names_checked():
            return baskets.next_rules(**self.arguments())


@dataclass(frozen=True, kw_only=True)
class SubstituteQuestion(Constraint):
    within: Annotated[str | None, question("The attribute that a pair shares.", "COLUMN")] = None
    min_expected: Annotated[float | None, question("A pair's least count by chance; 5.", "N")] = (
        None
    )
    max_lift: Annotated[float | None, question("A pair's highest lift; 0.5.", "NUMBER")] = None
    adjust: Adjust = None
    by: By = None

    def of(self, baskets: "Baskets") -> "Query":
        if self.within is None:
            raise UsageError("Give --within, a column of --item-info that like items share.")
        with names_checked():
            return baskets.substitutes(**self.given())


@dataclass(frozen=True, kw_only=True)
class Scoring(Group):
    partners: Annotated[int | None, score(PARTNERS, "N", "-n", "--partners")] = None
    discount: Annotated[float | None, score("Taken off a pair's count; 0.8.", "NUMBER")] = None
    shrink: Annotated[float | None, score("Added to the item's count; 20.", "NUMBER")] = None
    damping: Annotated[float | None, score("The power of the partner's; 0.25.", "NUMBER")] = None

    def scores(self) -> dict[str, Any]:
        """All that was given, as the library calls it."""
        return {"n" if name == "partners" else name: v for name, v in self.given().items()}


@dataclass(frozen=True, kw_only=True)
class RelatedQuestion(Scoring, Constraint):
    min_count: Count = None
    by: By = None

    def of(self, baskets: "Baskets") -> "Query":
        with names_checked():
            return baskets.related(**self.scores())


_QUERIES = {
    "itemsets": ItemsetQuestion,
    "rules": RuleQuestion,
    "related": RelatedQuestion,
    "substitutes": SubstituteQuestion,
    "next_rules": NextQuestion,
}


@dataclass(frozen=True, kw_only=True)
class AnyQuestion(RuleQuestion, ItemsetQuestion, RelatedQuestion, NextQuestion, SubstituteQuestion):
    """Without `--query`, for rules if a confidence, a lift or a ranking is given, else itemsets."""

    query: Annotated[str | None, question(f"One of {', '.join(_QUERIES)}.", "KIND")] = None
    within: Annotated[str | None, question("As for substitutes or next-rules.", "COLUMN|TIME")] = (
        None
    )

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in super().given().items() if name != "query"}

    def of(self, baskets: "Baskets") -> "Query":
        if self.query is not None:
            group: Any = _QUERIES.get(self.query.replace("-", "_"))
            if group is None:
                raise UsageError(f"--query is one of {', '.join(_QUERIES)}; not {self.query!r}.")
            self._keep_to(group, f"is not for --query {self.query}")
            return cast("Query", group.of(self, baskets))
        if scores := self.given().keys() & {field.name for field in fields(Scoring)}:
            raise UsageError(f"--{min(scores)} is for related items, so give --query related too.")
        if strays := self.given().keys() & {"within", "min_expected", "max_lift"}:
            flag = min(strays).replace("_", "-")
            raise UsageError(f"--{flag} needs --query substitutes or --query next-rules.")
        if self.min_confidence is None and self.min_lift is None and self.rank_by is None:
            self._keep_to(ItemsetQuestion, "is for rules, so give --min-confidence too")
            return ItemsetQuestion.of(self, baskets)
        self._keep_to(RuleQuestion, "is for itemsets, so leave out --min-confidence")
        return RuleQuestion.of(self, baskets)

    def _keep_to(self, group: type[Group], otherwise: str) -> None:
        if strays := self.given().keys() - {field.name for field in fields(group)}:
            raise UsageError(f"--{min(strays).replace('_', '-')} {otherwise}.")


@dataclass(frozen=True, kw_only=True)
class TestedQuestion(AnyQuestion):
    """For related items, unless it is for rules. Here `-n` is the number of suggestions."""

    partners: Annotated[int | None, score(PARTNERS, "N")] = None

    def of(self, baskets: "Baskets") -> "Query":
        is_for_rules = self.given().keys() & {"min_confidence", "min_lift", "rank_by"}
        query = self.query or ("rules" if is_for_rules else "related")
        return AnyQuestion.of(replace(self, query=query), baskets)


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

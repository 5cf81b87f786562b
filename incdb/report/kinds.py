"""The kinds of answer that a report shows, and what their columns mean to a reader."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Term:
    """A column's meaning, which stands under its header."""

    style: str
    """`items`, `class`, `segment`, `time` or `text`; or a number's: `count`, `amount`, `money`,
    `share`, `points`, `signed`, `ratio`, `rank` or `p`."""
    meaning: str
    header: str | None = None


@dataclass(frozen=True)
class Kind:
    title: str
    call: str
    """The method that gives such an answer."""
    main: tuple[str, ...]
    """The figures that come first, and that a phone shows."""
    help: str
    sort_by: str | None = None
    terms: Mapping[str, Term] = field(default_factory=dict)
    """The columns that mean something else here than in `_TERMS`."""

    def term(self, column: str, columns: list[str]) -> Term | None:
        """What `column` means in an answer that has these `columns`."""
        measure, _, period = column.rpartition("_")
        if period in ("before", "after") and (term := self.term(measure, columns)):
            return replace(term, meaning=f"{term.meaning}, {period}")
        adjusted = _ADJUSTED if "plain_lift" in columns else {}
        of_sets = _OF_ITEMSETS if "itemset" in columns else {}
        return (_TERMS | of_sets | dict(self.terms) | adjusted).get(column)


SEGMENT = Term("segment", "each is counted on its own")
OF_SEGMENTS = {"support": Term("share", "share of its segment's baskets")}
_TERMS = {
    "lhs": Term("items", "the left side", "baskets with"),
    "rhs": Term("items", "the right side", "also have"),
    "itemset": Term("items", "in the same basket", "items"),
    "count": Term("count", "baskets with both sides"),
    "support": Term("share", "share of all baskets"),
    "confidence": Term("share", "how often the left comes with the right"),
    "lift": Term("ratio", "times as often as by chance"),
    "lhs_count": Term("count", "baskets with the left side"),
    "rhs_count": Term("count", "baskets with the right side"),
    "customers": Term("count", "different customers behind the count"),
    "value": Term("money", "what these items came to, in those baskets"),
    "expected": Term("amount", "baskets that chance would give"),
    "antecedent support": Term("share", "share of baskets with the left side"),
    "consequent support": Term("share", "share of baskets with the right side"),
    "representativity": Term("ratio", "share of baskets with no value missing"),
    "leverage": Term("ratio", "support, less that by chance"),
    "conviction": Term("ratio", "times as often as chance would break the rule"),
    "zhangs_metric": Term("ratio", "from −1, apart, to 1, together"),
    "jaccard": Term("ratio", "baskets with both, over those with either"),
    "certainty": Term("ratio", "how far confidence is from chance towards 100%"),
    "kulczynski": Term("ratio", "mean confidence of both directions"),
    "odds_ratio": Term("ratio", "odds of the right with the left, over those without"),
    "chi_squared": Term("ratio", "distance from chance"),
    "p_value": Term("p", "chance of so many by luck"),
    "p_adjusted": Term("p", "p value, allowing for the number of rules"),
    "q_value": Term("p", "share of false alarms among rows this sure"),
    "change": Term("class", "entered or left the answer"),
}
_OF_ITEMSETS = {"count": Term("count", "baskets with all the items")}
_ADJUSTED = {
    "lift": Term("ratio", "times as often as in like baskets"),
    "plain_lift": Term("ratio", "lift against all baskets"),
    "p_value": Term("p", "chance of so many by luck, in like baskets"),
    "expected": Term("amount", "count that like baskets would give"),
}

_COMPARISON = Kind(
    "Comparison",
    "compare",
    ("difference", "confidence_before", "confidence_after", "p_value"),
    "The surest changes come first. Rows with an item that was sold in only one of the periods "
    "come last: they show a change in the range, not in what customers choose.",
    terms={
        "difference": Term("points", "after less before, in percentage points"),
        "excess": Term("signed", "baskets more than the earlier rate would give"),
        "found_in": Term("class", "when it reached the thresholds"),
        "on_sale": Term("class", "when all of its items were sold"),
        "p_value": Term("p", "chance of such a change by luck"),
    },
)

KINDS = {
    "comparison": _COMPARISON,
    "digest": replace(
        _COMPARISON,
        title="What changed",
        call="digest",
        main=("excess", "confidence_before", "confidence_after", "q_value"),
        help="Only changes that are unlikely to be luck are here, the largest first. Rows with an "
        "item that was sold in only one of the periods come last.",
    ),
    "trends": Kind(
        "Trends",
        "trends",
        ("since", "until", "count", "support"),
        "A steady set has been frequent throughout. An emerging one is frequent now, and was not "
        "always. A faded one was frequent, and is not in the last period.",
        terms={
            "trend": Term("class", "steady, emerging or faded"),
            "start": Term("rank", "number of the first period counted", "period"),
            "count": Term("count", "baskets with all the items, while frequent"),
            "support": Term("share", "share of the baskets of that time"),
            "since": Term("time", "start of the time that the count is over", "counted from"),
            "supports": Term("text", "in each period"),
            "frequent_since": Term("time", "frequent in every period since"),
            "until": Term("time", "start of the first period without it", "faded on"),
        },
    ),
    "related": Kind(
        "Bought together",
        "related",
        ("rank", "count", "confidence", "lift"),
        "Each product's best partners, with no threshold on how often it sells. The score favours "
        "partners that are often in its baskets, and marks down bestsellers and rare pairs.",
        "count",
        terms={
            "item": Term("items", "the product", "baskets with"),
            "related": Term("items", "its partner", "also have"),
            "rank": Term("rank", "1 is its best partner"),
            "score": Term("ratio", "what partners are ranked by"),
            "count": Term("count", "baskets with both"),
            "confidence": Term("share", "how often the product comes with the partner"),
        },
    ),
    "substitutes": Kind(
        "Substitutes",
        "substitutes",
        ("count", "expected", "lift", "p_value"),
        "Like products that share a basket less often than chance would have it: customers take "
        "one or the other. Two that were not on sale at the same time can look the same.",
        terms={
            "itemset": Term("items", "seldom in the same basket", "one or the other"),
            "count": Term("count", "baskets with both"),
            "p_value": Term("p", "chance of so few by luck"),
        },
    ),
    "rules": Kind(
        "Rules",
        "rules",
        ("count", "support", "confidence", "lift", "customers", "value"),
        "A rule says that baskets with its left side often have its right side too. It implies "
        "no order of purchase, and no cause.",
        "lift",
    ),
    "next_rules": Kind(
        "Next purchases",
        "next_rules",
        ("count", "support", "confidence", "lift", "customers", "value"),
        "A rule says that customers who buy its left side often come back for its right side. An "
        "item on both sides is bought again.",
        "lift",
        {
            "lhs": Term("items", "in one basket", "after buying"),
            "rhs": Term("items", "on a later visit", "they buy"),
            "count": Term("count", "baskets with the left, followed by the right"),
            "support": Term("share", "share of the baskets counted"),
            "confidence": Term("share", "how often the right follows the left"),
            "rhs_count": Term("count", "baskets followed by the right side"),
        },
    ),
    "itemsets": Kind(
        "Itemsets",
        "itemsets",
        ("count", "support", "customers", "value"),
        "An itemset is some items that are often in the same basket.",
        "count",
    ),
}

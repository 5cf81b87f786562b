"""How the results of `compare`, `digest`, `contrast` and `trends` are presented.

Each adapts the presentation of the query that was analysed.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from incdb.presentation import Finding, Presentation, Term


@dataclass(frozen=True)
class AnalysisPresentation:
    title: str
    call: str
    """The method that gives such a result."""
    heading: str
    """What follows the number of rows."""
    order: str
    """The order of the result's rows, in words."""
    help: str
    main: tuple[str, ...]
    """`{rate}` is `confidence` for rules, and `support` for itemsets."""
    terms: Mapping[str, Term]
    chart: str
    finding: str
    """The title of its findings."""
    sentences: Mapping[str, str]
    """A finding's sentence, for each `rate`."""
    largest: str | None = "excess"
    parts: Mapping[str, str] = field(default_factory=dict)
    """The suffixes of the columns of the two compared parts, and what the page calls them."""
    segments_in: str = "in the last period"
    """The baskets that the sizes of its segments refer to."""

    def of(self, query: Presentation, rate: str) -> Presentation:
        follows = "the share with" if query.is_same_basket else "the share followed by"
        sentence = self.sentences[rate].replace("{follows}", follows)
        finding = Finding(self.finding, sentence, self.largest, most=2, min_items=1, is_tested=True)
        return replace(
            query,
            title=self.title,
            main=tuple(column.format(rate=rate) for column in self.main),
            help=self.help,
            sort_by=None,
            terms={**query.terms, **self.terms},
            charts=(self.chart,),
            findings=(finding,),
            is_same_basket=False,
        )


_COMPARISON = AnalysisPresentation(
    "Comparison",
    "compare",
    heading="in two periods",
    order="The surest change comes first",
    help="Rows with a product that was launched or withdrawn are listed apart, if there are any.",
    main=("difference", "{rate}_before", "{rate}_after", "p_value"),
    terms={
        "difference": Term("points", "after less before, in percentage points"),
        "excess": Term("signed", "baskets more than the earlier rate would give"),
        "found_in": Term("class", "when it reached the thresholds"),
        "on_sale": Term("class", "whether one of its items came or went"),
        "p_value": Term("p", "chance of such a change by luck"),
    },
    chart="twoParts",
    finding="Changed by more than chance",
    sentences={
        "confidence": "Of the baskets with {lhs}, {follows} {rhs} went from "
        "{confidence_before} to {confidence_after}.",
        "support": "The share of baskets with {itemset} went from {support_before} to "
        "{support_after}.",
    },
    parts={"before": "before", "after": "after"},
)

ANALYSES = {
    "digest": replace(
        _COMPARISON,
        title="What changed",
        call="digest",
        heading="changed by more than chance",
        order="The largest change comes first",
        main=("excess", "{rate}_before", "{rate}_after", "q_value"),
        finding="Changed lately by more than chance",
    ),
    "trends": AnalysisPresentation(
        "Trends",
        "trends",
        heading="by when they were frequent",
        order="The surest change comes first",
        help="A steady set was frequent at the start and is frequent now, but may have dipped in "
        "between: see “frequent since”. An emerging set is frequent now, and is not steady. A "
        "faded set was frequent in some period, but not in the last. The q value tests the last "
        "period against all earlier ones.",
        main=("supports", "frequent_since", "until", "q_value"),
        terms={
            "trend": Term("class", "steady, emerging or faded"),
            "supports": Term("series", "in each period, and in the last", "support by period"),
            "frequent_since": Term("time", "frequent in every period since"),
            "until": Term("time", "start of the period after its last frequent one", "faded on"),
            "start": Term("rank", "number of the first period counted", "period"),
            "since": Term("time", "start of the time that is counted", "counted from"),
            "count": Term("count", "baskets with all the items in that time"),
            "support": Term("share", "share of the baskets of that time"),
        },
        chart="trends",
        finding="Trends that chance does not explain",
        sentences={"support": "The share of baskets with {itemset} is {supports}."},
        largest=None,
    ),
    "comparison": _COMPARISON,
    "contrast": AnalysisPresentation(
        "Contrast",
        "contrast",
        heading="in a group of baskets and in the rest",
        order="The surest difference comes first",
        help="A difference shows how the group's baskets differ, and not why they do.",
        main=("difference", "{rate}_rest", "{rate}_group", "p_value"),
        terms={
            "difference": Term("points", "the group less the rest, in percentage points"),
            "excess": Term("signed", "baskets more than the rest's rate would give"),
            "found_in": Term("class", "where it reached the thresholds"),
            "p_value": Term("p", "chance of such a difference by luck"),
        },
        chart="twoParts",
        finding="Where the group differs by more than chance",
        sentences={
            "confidence": "Of the baskets with {lhs}, {follows} {rhs} is {confidence_group} "
            "in the group and {confidence_rest} in the rest.",
            "support": "The share of baskets with {itemset} is {support_group} in the group and "
            "{support_rest} in the rest.",
        },
        parts={"rest": "the rest", "group": "the group"},
        segments_in="in the group",
    ),
}
"""In the order of their sections."""

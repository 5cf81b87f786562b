"""What a report says: a section for the answer, the last refresh, trends and a comparison."""

from dataclasses import dataclass

from incdb.api.result import Result, Tabular
from incdb.api.view import View
from incdb.errors import BudgetError, UsageError
from incdb.report import columns
from incdb.report.columns import Column
from incdb.views.runs import Run
from incdb.wording import counted

_TELLING_COLUMNS = {
    "comparison": {"found_in", "count_before", "count_after"},
    "trends": {"trend", "start", "since"},
    "rules": {"lhs", "rhs", "count", "support", "confidence", "lift"},
    "itemsets": {"itemset", "count"},
}
_TITLES = {
    "rules": "Rules",
    "itemsets": "Itemsets",
    "changes": "Last refresh",
    "trends": "Trends",
    "comparison": "Comparison",
}


@dataclass(frozen=True)
class Section:
    kind: str
    title: str
    heading: str
    notes: list[str]
    columns: list[Column]


def of(subject: Tabular, trends: Result | None, comparison: Result | None) -> list[Section]:
    extras = [*_given("trends", trends, "trends"), *_given("comparison", comparison, "compare")]
    result = subject.result()
    kind = _kind(result)
    if kind is None:
        raise UsageError("report shows rules, itemsets, trends or a comparison; this is none.")
    if not isinstance(subject, View):
        return [_plain(kind, result), *extras]
    runs = [Run(*row) for row in subject.runs().fetchall()]
    sections = [_plain(kind, result), _last_refresh(subject, runs)]
    # Until a refresh adds baskets there is no before and after, and every set is `emerging`.
    if kind == "itemsets" and trends is None and any(run.baskets_added for run in runs[1:]):
        sections += _own_trends(subject)
    return sections + extras


def _kind(result: Result) -> str | None:
    names = set(result.columns)
    return next((kind for kind, telling in _TELLING_COLUMNS.items() if telling <= names), None)


def _given(kind: str, result: Result | None, method: str) -> list[Section]:
    if result is None:
        return []
    if not isinstance(result, Result) or _kind(result) != kind:
        raise UsageError(f"{kind} must be what {method}() gives.")
    return [_plain(kind, result)]


def _plain(kind: str, result: Result) -> Section:
    return _section(kind, result, f"{result.heading()}.", *result.notes)


def _section(kind: str, result: Result, heading: str, *notes: str) -> Section:
    cut = columns.left_out(len(result), result.columns)
    return Section(kind, _TITLES[kind], heading, [*cut, *notes], result.read(columns.read))


def _last_refresh(view: View, runs: list[Run]) -> Section:
    *earlier, last = runs
    changes, when = view.changes(), f"{last.started:%Y-%m-%d %H:%M %Z}"
    if not earlier:
        return _section("changes", changes, f"The view was made at {when}, and not refreshed yet.")
    if last.error is not None:
        stale = f"The answer may be out of date. The refresh failed with: {last.error}"
        return _section("changes", changes, f"The refresh at {when} failed.", stale)
    heading = (
        f"The refresh at {when} added {counted(last.baskets_added, 'basket')} and removed "
        f"{last.baskets_removed:,}, in {last.seconds:.2f} s."
    )
    if last.strategy == "none" and len(changes):
        heading += " The rows below are from an earlier one."
    return _section("changes", changes, heading)


def _own_trends(view: View) -> list[Section]:
    try:
        trends = view.trends()
    except (UsageError, BudgetError):  # not every view has trends, and nobody asked for them
        return []
    heading = f"{counted(len(trends), 'itemset')}: the baskets last added, against those before."
    return [_section("trends", trends, heading, *trends.notes)]

"""What a report says: a section for each answer, and one for a view's last refresh."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar, runtime_checkable

from duckdb import DuckDBPyRelation

from incdb.analysis.trend_periods import LAST_PERIOD
from incdb.errors import UsageError
from incdb.presentation import Finding, Presentation
from incdb.queries.registry import SPECS
from incdb.report import columns, glossary
from incdb.report.analyses import ANALYSES, AnalysisPresentation
from incdb.report.columns import PageTable
from incdb.views.asked import Asked
from incdb.views.runs import Run
from incdb.wording import alternatives, counted

Taken = TypeVar("Taken")

_EXAMPLES_OF_CHANGES = tuple(
    Finding("", sentence, "count", most=1, only=("change", change), min_items=1)
    for change, sentence in {
        "added": "The most common to enter was {row}.",
        "removed": "The most common to leave was {row}.",
    }.items()
)


@runtime_checkable
class Reportable(Protocol):
    """A result's rows, and the words that go with them."""

    @property
    def baskets(self) -> int: ...
    @property
    def notes(self) -> tuple[str, ...]: ...
    @property
    def asked(self) -> Asked: ...
    def heading(self) -> str: ...
    def read(self, take: Callable[[DuckDBPyRelation], Taken]) -> Taken: ...


@dataclass(frozen=True)
class ViewHistory:
    """What a view's report shows besides its answer."""

    name: str
    runs: Sequence[Run]
    changes: Reportable
    trends: Reportable | None
    """The trends of the most recently added baskets, compared with all earlier ones."""


@dataclass(frozen=True)
class Section:
    """The page's script reads these fields, and those of `shown`, by name."""

    kind: str
    """The section's name in the page's address."""
    shown: Presentation
    heading: str
    table: PageTable
    baskets: int
    notes: list[str] = field(default_factory=list)
    asked: dict[str, str] = field(default_factory=dict)
    segments: list[tuple[str, int, int]] = field(default_factory=list)
    """The name, number of baskets and threshold of each."""
    segments_in: str = ""
    order: str | None = None
    """The rows' own order, in words."""
    parts: Mapping[str, str] = field(default_factory=dict)
    caveat: str | None = None
    """A warning that is repeated with the section's findings."""
    summary: str | None = None
    """A finding about the section as a whole."""
    products: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Lists of products to show above the table, by their title."""
    empty: str = "There are no rows."


def of(
    subject: Reportable, history: ViewHistory | None, extras: Mapping[str, Reportable]
) -> list[Section]:
    """The subject comes first, then its view's history, then `extras`, keyed by their kind."""
    if subject.asked.kind is None:
        raise UsageError(
            "report shows rules, itemsets, the answer of another query, or an analysis such as "
            "trends or a comparison. These rows are none of those."
        )
    kinds = [*SPECS, *ANALYSES]
    for kind, answer in extras.items():
        if kind not in kinds:
            raise UsageError(f"report has no section {kind!r}.{alternatives(kind, kinds)}")
        if not isinstance(answer, Reportable) or answer.asked.kind != kind:
            call = ANALYSES[kind].call if kind in ANALYSES else kind
            raise UsageError(f"{kind} must be what {call}() gives.")
    sections = list(_sections(subject))
    if history:
        sections.append(_last_refresh(subject, history))
        if history.trends is not None and "trends" not in extras:
            sections += _sections(history.trends)
    return sections + [s for kind in kinds if kind in extras for s in _sections(extras[kind])]


def _presentation(asked: Asked) -> Presentation:
    spec = SPECS[str(asked.query)]
    title = spec.presentation.title or spec.query.replace("_", " ").capitalize()
    return replace(spec.presentation, title=title, noun=spec.noun)


def _sections(answer: Reportable) -> Iterator[Section]:
    asked = answer.asked
    query = _presentation(asked)
    if asked.analysis:
        yield from _of_analysis(answer, ANALYSES[asked.analysis], query)
    else:
        yield _section(answer, query, f"{answer.heading()}.")


def _section(
    answer: Reportable,
    shown: Presentation,
    heading: str,
    select: Callable[[DuckDBPyRelation], DuckDBPyRelation] = lambda rows: rows,
) -> Section:
    asked = answer.asked
    return Section(
        str(asked.kind),
        shown,
        heading,
        answer.read(lambda rows: columns.read(select(rows), shown, asked.by)),
        answer.baskets,
        notes=[glossary.in_words(note) for note in answer.notes],
        asked=asked.words,
        segments=[(each.name, each.baskets, each.threshold) for each in asked.segments],
    )


def _of_analysis(
    answer: Reportable, analysis: AnalysisPresentation, query: Presentation
) -> Iterator[Section]:
    """Rows with a launched or withdrawn product get a section of their own."""
    asked = answer.asked
    rate = "confidence" if "confidence" in SPECS[str(asked.query)].compared_measures else "support"
    shown, projection = analysis.of(query, rate), "*"
    if analysis.parts:
        first, second = analysis.parts
        projection = f"*, {rate}_{second} - {rate}_{first} AS difference"

    def section(shown: Presentation, heading: str, condition: str, projection: str) -> Section:
        size = counted(answer.read(lambda rows: len(rows.filter(condition))), shown.noun)
        return replace(
            _section(
                answer,
                shown,
                f"{size} {heading}.",
                lambda rows: rows.filter(condition).project(projection),
            ),
            order=analysis.order,
            parts=analysis.parts,
            segments_in=analysis.segments_in,
        )

    if "on_sale" not in analysis.terms:
        yield _with_partial_period(section(shown, analysis.heading, "true", projection))
        return
    without_on_sale = projection.replace("*", "* EXCLUDE (on_sale)")
    behaviour = section(shown, analysis.heading, "on_sale = 'throughout'", without_on_sale)
    yield behaviour
    apart = replace(
        shown,
        title="Launched and withdrawn",
        help="Each row has a product that went on sale, or off sale, during the two periods. It "
        "shows a change in the range, and not in what customers choose.",
        charts=(),
        findings=(),
    )
    heading = "with a launched or withdrawn product"
    changed = section(apart, heading, "on_sale != 'throughout'", projection)
    if changed.table.columns[0].values:
        yield _with_products(changed, asked)


def _with_products(section: Section, asked: Asked) -> Section:
    """List the launched and withdrawn products that the section's rows have."""
    held = section.table.items()
    products = {
        change: listed
        for change, items in asked.range_changes.items()
        if (listed := [item for item in items if item in held])
    }
    sizes = (counted(len(items), f"{change} product") for change, items in products.items())
    return replace(
        section,
        kind=f"{section.kind}_range",
        notes=[],
        products={change.capitalize(): items for change, items in products.items()},
        summary=f"The compared {section.shown.noun}s have {' and '.join(sizes)}.",
    )


def _with_partial_period(section: Section) -> Section:
    asked = dict(section.asked)
    if (partial := asked.pop(LAST_PERIOD, None)) is None:
        return section
    caveat = f"The last period is {partial}. A set that rose or faded only in it may not last."
    return replace(section, asked=asked, caveat=caveat)


def _last_refresh(subject: Reportable, history: ViewHistory) -> Section:
    """The last run, even a failed one, and the rows of the last run that found a change."""
    *earlier, last = history.runs
    query = _presentation(subject.asked)
    when, caveat = f"{last.started:%Y-%m-%d %H:%M %Z}", None
    if not earlier:
        heading = f"The view was made at {when}, and not refreshed yet."
    elif last.error is not None:
        heading = f"The refresh at {when} failed."
        caveat = f"The answer may be out of date. The refresh failed with: {last.error}"
    else:
        heading = (
            f"The refresh at {when} added {counted(last.baskets_added, 'basket')} and removed "
            f"{last.baskets_removed:,}, in {last.seconds:.2f} s."
        )
    moved = dict(history.changes.read(lambda rows: rows.aggregate("change, count(*)").fetchall()))
    empty = f"No {query.noun} entered or left the answer."
    if moved:
        added, removed, size = moved.get("added", 0), moved.get("removed", 0), subject.read(len)
        if last.error is not None or last.strategy == "none":
            heading += " The last changes are from an earlier one."
        heading += (
            f" {counted(added, query.noun)} entered and {removed:,} left: "
            f"there were {size - added + removed:,}, and now there are {size:,}."
        )
    shown = replace(
        query,
        title="Last refresh",
        help="A removed row has the figures that it last had in the answer. Today's are not known.",
        sort_by=None,
        charts=(),
        findings=_EXAMPLES_OF_CHANGES if earlier else (),
        is_same_basket=False,
        groups_by_itemset=False,
    )
    return replace(
        _section(history.changes, shown, heading),
        kind="changes",
        notes=[],
        asked={},
        caveat=caveat,
        summary=heading if earlier else None,
        empty=empty,
    )

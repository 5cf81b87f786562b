"""What a report says: a section for each answer, and one for a view's last refresh."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar, runtime_checkable

from duckdb import DuckDBPyRelation

from incdb.errors import UsageError
from incdb.report import columns
from incdb.report.columns import Table
from incdb.report.kinds import KINDS, OF_SEGMENTS, SEGMENT, Kind
from incdb.views.asked import Asked
from incdb.views.runs import Run
from incdb.wording import counted

Taken = TypeVar("Taken")


@runtime_checkable
class Answer(Protocol):
    """Rows, and the words that go with them."""

    @property
    def columns(self) -> list[str]: ...
    @property
    def notes(self) -> tuple[str, ...]: ...
    @property
    def asked(self) -> Asked: ...
    def heading(self) -> str: ...
    def read(self, take: Callable[[DuckDBPyRelation], Taken]) -> Taken: ...


@dataclass(frozen=True)
class History:
    """What a view adds to its answer."""

    name: str
    runs: Sequence[Run]
    changes: Answer
    trends: Answer | None
    """Its baskets last added, against those before."""


@dataclass(frozen=True)
class Section:
    kind: str
    title: str
    noun: str
    heading: str
    notes: list[str]
    table: Table
    help: str
    sort_by: str | None
    asked: dict[str, str]
    segments: list[tuple[str, int, int]]
    """Each one's name, baskets and threshold."""
    empty: str = "There are no rows."


def of(subject: Answer, history: History | None, extras: Mapping[str, Answer]) -> list[Section]:
    kind = subject.asked.kind
    if kind is None:
        raise UsageError(
            "report shows rules, itemsets, related items, substitutes, next purchases, trends, a "
            "comparison or a digest; this is none."
        )
    for wanted, answer in extras.items():
        if not isinstance(answer, Answer) or answer.asked.kind != wanted:
            raise UsageError(f"{wanted} must be what {KINDS[wanted].call}() gives.")
    sections = [_section(kind, subject)]
    if history:
        sections.append(_last_refresh(kind, subject.read(len), history))
        if history.trends is not None and "trends" not in extras:
            sections.append(_section("trends", history.trends))
    return sections + [_section(kind, answer) for kind, answer in extras.items()]


def _section(kind: str, answer: Answer) -> Section:
    about, names, asked = KINDS[kind], answer.columns, answer.asked
    if "on_sale" in about.terms and "itemset" in names:
        main = (column.replace("confidence", "support") for column in about.main)
        about = replace(about, main=tuple(main))
    if asked.by:
        about = replace(
            about, terms={**OF_SEGMENTS, **about.terms, **dict.fromkeys(asked.by, SEGMENT)}
        )
    table = answer.read(lambda rows: _table(rows, about))
    noun = "pair" if kind in ("related", "substitutes") else "rule" if "lhs" in names else "itemset"
    notes = [*table.notes, *answer.notes]
    heading = f"{answer.heading()}."
    segments = [(each.name, each.baskets, each.threshold) for each in asked.segments]
    return Section(
        kind,
        about.title,
        noun,
        heading,
        notes,
        table,
        about.help,
        about.sort_by,
        asked.words,
        segments,
    )


def _table(rows: DuckDBPyRelation, kind: Kind) -> Table:
    return columns.read(_compared(rows) if "found_in" in rows.columns else rows, kind)


def _compared(rows: DuckDBPyRelation) -> DuckDBPyRelation:
    """Add the size of each change."""
    measure = "confidence" if rows.columns[0] == "lhs" else "support"
    first, second = (c for c in rows.columns if c.startswith(f"{measure}_"))
    return rows.project(f"*, {second} - {first} AS difference")


def _last_refresh(kind: str, rows: int, history: History) -> Section:
    """The last run, even a failed one, and the rows of the last that found a change."""
    *earlier, last = history.runs
    section = _section(kind, history.changes)
    when, notes = f"{last.started:%Y-%m-%d %H:%M %Z}", list(section.table.notes)
    if not earlier:
        heading = f"The view was made at {when}, and not refreshed yet."
    elif last.error is not None:
        heading = f"The refresh at {when} failed."
        notes.append(f"The answer may be out of date. The refresh failed with: {last.error}")
    else:
        heading = (
            f"The refresh at {when} added {counted(last.baskets_added, 'basket')} and removed "
            f"{last.baskets_removed:,}, in {last.seconds:.2f} s."
        )
    moved = dict(history.changes.read(lambda rows: rows.aggregate("change, count(*)").fetchall()))
    if moved:
        added, removed = moved.get("added", 0), moved.get("removed", 0)
        if last.error is not None or last.strategy == "none":
            heading += " The rows below are from an earlier one."
        heading += (
            f" {counted(added, section.noun)} entered and {removed:,} left: "
            f"there were {rows - added + removed:,}, and now there are {rows:,}."
        )
    return replace(
        section,
        kind="changes",
        title="Last refresh",
        heading=heading,
        notes=notes,
        help="A removed row has the figures that it last had in the answer. Today's are not known.",
        sort_by=None,
        asked={},
        empty=f"No {section.noun} entered or left the answer.",
    )

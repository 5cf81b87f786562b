"""`why`: finding the row that a user names, and handing it to the miner of its kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from incdb import cfq
from incdb.analysis import reading
from incdb.analysis.recommendation.model import NO_SEGMENT, segment_values, typed_segment
from incdb.analysis.subject import Subject
from incdb.engine.engine import Table
from incdb.engine.sql import TRUE, join, name, rows_of, sql, union
from incdb.errors import UsageError
from incdb.messages import Message
from incdb.mining.scope import Scope
from incdb.queries.inquiry import UNSOLD, Inquiry
from incdb.queries.miner import miner_of
from incdb.queries.spec import Spec
from incdb.queries.verdict import Verdict


@dataclass(frozen=True)
class Why:
    """The arguments of `why`."""

    positional: Sequence[object]
    named: Mapping[str, object]
    segment: object

    def run(self, subject: Subject) -> Verdict:
        spec = subject.question
        parts = self._parts(spec)
        with subject.open() as sales:
            scope, engine = sales.scope, sales.scope.engine
            segment = self._segment(scope)
            given = _given(scope, parts, segment)
            baskets = sales.baskets(sales.rows)
        if spec.by:
            baskets = engine.shards.make("baskets", rows_of(baskets, f"segment = {segment}"))
        by = spec.by_columns(scope.dictionary.value_of(str(segment))).items()
        is_own = join([TRUE, *(f"{name(c)} IS NOT DISTINCT FROM {v}" for c, v in by)], " AND ")
        answer = cache(lambda: rows_of(subject.answer(), is_own))
        found = engine.run(sql("queries/why:parts", given=given, unsold=UNSOLD))
        ids, items, unsold = zip(*found, strict=True)
        inquiry = Inquiry(scope, given, ids, segment, baskets, answer)
        miner_of(spec).why(inquiry)
        figures = {
            figure: float(value) if isinstance(value, Fraction) else value
            for figure, value in inquiry.figures.items()
        }
        row = " => ".join(f"{{{', '.join(part)}}}" for part in items)
        absent = dict.fromkeys(item for part in unsold for item in part)
        notes = [f"No basket has {item!r}.{scope.label_hint(item)}" for item in absent]
        return Verdict(row, figures, inquiry.reasons, (*notes, *inquiry.notes))

    def _parts(self, spec: Spec) -> list[list[object]]:
        """The items of each part of the row, such as each side of a rule."""
        columns = spec.item_columns
        later = columns[len(self.positional) :]
        if len(self.positional) > len(columns) or self.named.keys() != set(later):
            raise UsageError(f"For {spec.query}, call why({', '.join(columns)}).")
        values = [*self.positional, *(self.named[column] for column in later)]
        parts = list(map(reading.listed, spec.row_parts(values)))
        if not (parts and all(parts)):
            raise UsageError(f"why needs at least one item in each part of the {spec.noun}.")
        return parts

    def _segment(self, scope: Scope[Spec]) -> int:
        engine, spec, segments = scope.engine, scope.question, scope.dictionary.segments
        if spec.by and self.segment is NO_SEGMENT:
            advice = Message("give {segment}.", segment=...)
            raise UsageError(
                f"Each {spec.segment_noun} has its own answer: " + advice, argument="segment"
            )
        values = segment_values(self.segment, spec.by)
        if not segments:
            return 0
        columns = join(f"{value} AS {name(c)}" for c, value in spec.by_columns().items())
        types = engine.columns(rows_of(segments, columns=columns))
        wanted = typed_segment(engine, values, list(types.values()))
        segment = engine.value(rows_of(scope.dictionary.with_segments(wanted), columns="segment"))
        if segment is None:
            message = f"No basket has the {spec.segment_noun} {self.segment!r}."
            raise UsageError(message, argument="segment", value=self.segment)
        return int(segment)


def _given(scope: Scope[Spec], parts: list[list[object]], segment: int) -> Table:
    """The table `Inquiry.given`."""
    engine, spec = scope.engine, scope.question
    item_type = engine.columns(scope.dictionary.items)["item"]
    typed = []
    for number, items in enumerate(parts):
        table = reading.given_items(engine, items, item_type)
        if engine.count(table, "item IS NULL"):
            hint = next(filter(None, map(scope.label_hint, items)), "")
            raise UsageError(
                f"The items are of type {item_type}, but why was given {items!r:.80}.{hint}"
            )
        side = name(cfq.IS_NEXT) if spec.has_separate_sides else None
        typed.append(sql("queries/why:part", items=table, part=number, side=side))
    tables = {"parts": union(typed), "dictionary": scope.dictionary.items}
    given = engine.make("given", sql("queries/why:given", **tables, segment=segment))
    may_repeat = spec.has_repeated_items or spec.has_separate_sides
    if not may_repeat and engine.value(rows_of(given, columns="count(DISTINCT item)")) < given.size:
        raise UsageError(f"The two sides of a {spec.noun} cannot share an item.")
    return given

"""The subject of an analysis: a query over its source, or a view over its stored baskets.

`compare`, `digest`, `contrast` and `trends` each cut the subject's baskets into parts and mine
those. They see only the classes here, so each is written once for queries and views.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import Protocol

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql
from incdb.errors import UsageError
from incdb.mining import notes
from incdb.mining.budget import Budget
from incdb.mining.scope import Scope
from incdb.queries import fresh
from incdb.queries.spec import Spec
from incdb.queries.summary import Summary
from incdb.queries.survey import survey
from incdb.sources.dataset import Dataset
from incdb.sources.lines.line_conditions import LineConditions
from incdb.sources.lines.source import Source
from incdb.sources.lines.window import Instant
from incdb.sources.warehouse import Warehouse
from incdb.views.recent import Recent, recall
from incdb.views.stored import StoredView


@dataclass(frozen=True)
class Sales:
    """The subject's rows, before they are put together as baskets."""

    scope: Scope[Spec]
    rows: Sql
    """A query's lines or a view's fragments. Both have `tid`, `ts` and, with `by`, `by_value`."""
    time_type: str
    baskets: Callable[[Sql], Table]
    """Makes the baskets to mine from some of the rows."""
    notes: tuple[str, ...] = ()
    window_cutoff: Instant | None = None
    """The latest time that a view's window leaves out."""


class Subject(ABC):
    question: Spec
    source: Source

    @abstractmethod
    def open(self, *, with_times: bool = False) -> AbstractContextManager[Sales]:
        """Open the rows. If `with_times`, each basket has its first time in a column `start`.

        The tables that `Sales.baskets` makes stay readable after the block ends.
        """

    @abstractmethod
    def answer(self) -> Sql:
        """The rows of the answer. A query computes them now, and a view returns its stored rows."""

    def last_added(self) -> Recent | None:
        """The baskets that a refresh added last, if the subject is a view that has any."""
        return None

    def require(self, call: str, *, has_time: bool = False) -> None:
        """Fail unless the method `call` can analyse this subject."""
        self.question.check_analysis(call)
        if has_time:
            self.source.require_dates(call)
        if call not in self.question.analyses:
            wanted = "itemsets" if call == "trends" else "itemsets or rules"
            raise UsageError(f"{call} is for {wanted}, not for {self.question.query}.")


class Analysis(Protocol):
    """The checked arguments of one call, such as `compare`."""

    @property
    def heading(self) -> str:
        """What follows the number of rows in the result's heading."""

    def run(self, subject: Subject) -> tuple[Table, Summary]: ...


class QuerySubject(Subject):
    """Reads the source as it is now."""

    def __init__(
        self,
        engine: Engine,
        warehouse: Warehouse,
        dataset: Dataset,
        question: Spec,
        budget: Budget,
    ):
        self.question, self.source, self.dataset = question, dataset.source, dataset
        self.engine, self._warehouse, self._budget = engine, warehouse, budget

    @contextmanager
    def open(
        self, *, with_times: bool = False, conditions: LineConditions | None = None
    ) -> Iterator[Sales]:
        """Each of the `conditions` adds a boolean column to the rows."""
        engine, dataset = self.engine, self.dataset
        if with_times:
            dataset = replace(dataset, source=replace(self.source, keeps_start=True))
        with self.source.open(self._warehouse, engine, conditions=conditions) as lines:
            surveyed = survey(lines, self._warehouse, dataset, self.question, self._budget)
            scope = surveyed.scope

            def baskets(rows: Sql) -> Table:
                return scope.derivation.from_lines(rows, engine.shards.size(rows), dataset.max_size)

            remarks = [*surveyed.notes, *notes.on_constraint(scope, scope.dictionary.items)]
            yield Sales(scope, surveyed.lines, lines.types().time, baskets, notes.texts(remarks))

    def answer(self) -> Sql:
        query = self.dataset, self.question, self._budget
        return fresh.mine(self.engine, self._warehouse, *query)[0]


class ViewSubject(Subject):
    """Reads the baskets that the view held at its last refresh."""

    def __init__(self, view: StoredView):
        self.question, self.source = view.record.definition.question, view.store.record.source
        self._view = view

    @contextmanager
    def open(self, *, with_times: bool = False) -> Iterator[Sales]:
        view, store = self._view, self._view.store
        scope, snapshot = view.scope(), view.record.snapshot
        if with_times:
            details = replace(store.dictionary.details, has_start=True)
            store = replace(store, dictionary=replace(store.dictionary, details=details))

        def baskets(rows: Sql) -> Table:
            stored = store.baskets(rows, view.record.definition.max_size)
            return view.engine.shards.make("baskets", scope.derivation.derive(stored))

        time_type = store.record.types.time
        yield Sales(scope, store.at(snapshot), time_type, baskets, (), snapshot.span.cutoff)

    def answer(self) -> Sql:
        return self._view.answer.table

    def last_added(self) -> Recent | None:
        return recall(self._view)

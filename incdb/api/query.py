"""A question about some baskets. Nothing is mined until its rows are asked for."""

import logging
from datetime import date, timedelta
from typing import Any

from incdb.analysis import context
from incdb.analysis.contrast import Contrast
from incdb.analysis.evaluation import evaluate
from incdb.analysis.explain import explain
from incdb.analysis.subject import Analysis, QuerySubject
from incdb.api import settings
from incdb.api.analyses import Analyses
from incdb.api.definition import is_stored
from incdb.api.result import Result
from incdb.api.view import View
from incdb.arguments import flag, positive_int
from incdb.mining.budget import DEFAULT_BUDGET, Budget
from incdb.paths import PathLike
from incdb.queries import fresh
from incdb.queries.spec import Spec
from incdb.queries.summary import Summary
from incdb.sources.dataset import Dataset
from incdb.sources.lines.source import Source
from incdb.storage.session import Session
from incdb.views import asked, lifecycle
from incdb.views.asked import Asked
from incdb.views.catalog import Definition, stored_query
from incdb.views.origin import Frames
from incdb.wording import counted

log = logging.getLogger("incdb")


class Query(Analyses):
    """Each call for rows mines the source as it is then. Keep `result()` to mine only once."""

    def __init__(self, session: Session, dataset: Dataset, question: Spec):
        self._session, self._dataset, self._question = session, dataset, question
        self._budget = Budget(session.budget or DEFAULT_BUDGET)
        self._last: Summary | None = None
        self._columns: list[str] = []

    def result(self) -> Result:
        session, question = self._session, self._question
        with session.reading() as state, session.warehouse.collect_notes() as said:
            rows, summary = fresh.mine(
                state.engine, session.warehouse, self._dataset, question, self._budget
            )
            mined = context.of_query(session, self._dataset, summary.sellers)
            result = Result(
                session, rows, summary, question.noun, context=mined, on_sources=said, ask=self._ask
            )
        if self._last is None or result.notes != self._last.notes:
            _tell(summary.notes)  # the warehouse has logged its own
        self._last, self._columns = result.summary, result.columns
        return result

    @property
    def columns(self) -> list[str]:
        return list(self._columns or self.result().columns)

    def _summary(self) -> Summary:
        return self._last or self.result().summary

    def _asked(self) -> Asked:
        return self._ask(self._summary())

    def _ask(self, summary: Summary) -> Asked:
        dataset = self._dataset
        return asked.of_query(dataset.source, dataset.max_size, self._question, summary)

    def explain(self) -> str:
        """Say where each constraint is applied, and show the SQL that runs on a small sample."""
        with self._session.reading() as state:
            return explain(state.engine, self._session.warehouse, self._dataset, self._question)

    def materialize(
        self,
        name: str,
        *,
        slack: float = settings.DEFAULT_SLACK,
        strategy: str = "auto",
        window: str | timedelta | None = None,
        schedule: str | None = None,
        append_only: bool = False,
        replace: bool = False,
        keep_changes: int | str | timedelta = settings.DEFAULT_KEEP_CHANGES,
        publish: PathLike | None = None,
    ) -> View:
        """Mine once and store the answer as the table `incdb.<name>`, ready to be refreshed.

        A view that already has this definition is refreshed instead, unless `replace` is true.
        """
        session = self._session
        settings.check_name(name)
        replaces = flag(replace, "replace")
        source, definition = self._definition(
            slack=slack,
            strategy=strategy,
            window=window,
            schedule=schedule,
            append_only=append_only,
            keep_changes=keep_changes,
            publish=publish,
        )
        with session.lock:
            if not replaces and is_stored(session, name, source, definition):
                lifecycle.refresh(session, name, frames=Frames.of(source, definition))
            else:
                lifecycle.create(session, name, source, definition, replaces=replaces)
        view = View(session, name)
        _tell(view._logged_notes())
        return view

    def _definition(self, **chosen: Any) -> tuple[Source, Definition]:
        """What a view of this query stores, given the settings of `materialize`."""
        dataset = self._dataset
        with self._session.reading() as state:
            checked = settings.checked(state.engine, dataset.source, chosen)
        query, budget = stored_query(self._question), self._budget.results
        return dataset.source, Definition(
            query, dataset.item_info, dataset.max_size, budget=budget, **checked
        )

    def evaluate(self, since: str | date, n: int = 10) -> Result:
        """Learn from the baskets before `since`, and hide one item of each later one.

        Gives how often it is among `n` suggestions, for this query and for the bestsellers.
        """
        session, most = self._session, positive_int(n, "n") or 10
        with session.reading() as state, session.warehouse.collect_notes() as said:
            asked = self._dataset, self._question, self._budget, since, most
            rows, summary = evaluate(state.engine, session.warehouse, *asked)
            heading = f"after learning from {counted(summary.baskets, 'basket')}"
            return Result(
                session, rows, summary, "method", heading=heading, on_sources=said, ask=self._ask
            )

    def contrast(self, group: str, against: str | None = None) -> Result:
        """Measure the itemsets or rules in a group of baskets and in the rest, and test each gap.

        Both arguments are SQL conditions on a line, over the columns of the source and of
        `item_info`. A basket is in the group if any of its lines satisfies `group`. Otherwise it
        is in the rest, provided that `against` is None or any of its lines satisfies that.

        The columns are those of `compare` without `on_sale`, with the suffixes `_rest` and
        `_group` for `_before` and `_after`.

        Example:
            rules.contrast("country = 'France'", against="country = 'Germany'")
        """
        return self._analyse(Contrast(group, against))

    def _analyse(self, analysis: Analysis | Contrast) -> Result:
        session, question = self._session, self._question
        with session.reading() as state, session.warehouse.collect_notes() as said:
            rows, summary = analysis.run(
                QuerySubject(state.engine, session.warehouse, self._dataset, question, self._budget)
            )
            noun, heading = question.noun, analysis.heading
            return Result(
                session, rows, summary, noun, heading=heading, on_sources=said, ask=self._ask
            )


def _tell(notes: tuple[str, ...]) -> None:
    for note in notes:
        log.warning("%s", note)

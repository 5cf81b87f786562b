"""`Query`: a question about some baskets. Nothing is mined until its rows are requested."""

import logging
from datetime import date, timedelta
from typing import Any

from incdb.analysis.contrast import Contrast
from incdb.analysis.explain import explain
from incdb.analysis.recommendation import context
from incdb.analysis.recommendation.evaluation import evaluate
from incdb.analysis.subject import Analysis, QuerySubject
from incdb.analysis.why import Why
from incdb.api import settings
from incdb.api.analyses import Analyses
from incdb.api.definition import is_stored
from incdb.api.result import Result
from incdb.api.view import View
from incdb.arguments import flag, positive_int
from incdb.engine.engine import Engine
from incdb.errors import caused_by
from incdb.mining.budget import DEFAULT_BUDGET, Budget
from incdb.paths import PathLike
from incdb.queries import fresh
from incdb.queries.spec import Spec
from incdb.queries.summary import Summary
from incdb.queries.verdict import Verdict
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
    """A question about some baskets, as the methods of `Baskets` return it.

    Each request for rows mines the source again. To mine only once, keep its `result()`.

    Example:
        >>> query = sales.itemsets(0.1)  # nothing is mined yet
        >>> len(query.fetchall())
        10
    """

    def __init__(self, session: Session, dataset: Dataset, question: Spec):
        self._session, self._dataset, self._question = session, dataset, question
        self._budget = Budget(session.budget or DEFAULT_BUDGET)
        self._last: Summary | None = None
        self._columns: list[str] = []

    def result(self) -> Result:
        """Mine the source as it is now, and return the rows as a `Result`."""
        session, question = self._session, self._question
        with session.reading() as state, session.warehouse.collect_notes() as remarks:
            rows, summary = fresh.mine(
                state.engine, session.warehouse, self._dataset, question, self._budget
            )
            mined = context.of_query(session, self._dataset, question, summary.sellers)
            result = Result(
                session,
                rows,
                summary,
                question.noun,
                context=mined,
                on_sources=remarks,
                ask=self._ask,
            )
        if self._last is None or result.notes != self._last.notes:
            _log_notes(summary.notes)  # the warehouse has logged its own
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
        """Describe how the query would run.

        Returns:
            Text that says how each part of `where` was understood and where it is applied,
            followed by the SQL that answered the query for a sample of 1,000 baskets.

        Example:
            >>> print(sales.itemsets(0.1, where="S.price < 2").explain())
            Itemsets from table 'sales': 17,669 baskets, 47 items.
            ...
        """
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
        """Mine once, and store the answer as a view that each refresh keeps exact.

        If a view of this name already has this definition, it is refreshed instead.

        Args:
            name: The view's name. The answer is the table `incdb.<name>`.
            slack: Also count the itemsets down to `1 - slack` times the threshold, so that
                fewer refreshes must read old baskets. It never changes the answer.
            strategy: The preferred way to refresh: "auto", "icap" or "nfup".
            window: Use only the lines within this length of time before the newest line, such as
                "90 days".
            schedule: When the view is due for a refresh: a cron expression, or an interval such
                as "1 hour".
            append_only: Promise that old rows never change, so that a refresh need not check them.
            replace: Replace any view of this name, and discard its logs.
            keep_changes: How long to keep the log of changes: a number of refreshes, or a length of
                time such as "30 days".
            publish: A .parquet, .csv or .xlsx file to which each refresh writes the answer.

        Returns:
            The `View`.

        Example:
            >>> recent = sales.itemsets(0.02).materialize("recent", window="30 days")
            >>> recent.baskets
            5870
        """
        session = self._session
        with caused_by("name", name):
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
        _log_notes(view._logged_notes())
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
        """Test the suggestions of related items or rules on later baskets.

        The query is mined on the baskets before `since`. One item of each later basket is then
        hidden, and suggestions are made from the other items.

        Args:
            since: The date or time at which the test baskets begin.
            n: The number of suggestions for each basket.

        Returns:
            A `Result` with a row for this query and one for the bestsellers. The columns are
            `method`, `baskets`, `hit_rate` (how often the hidden item was suggested) and
            `coverage`.

        Example:
            >>> sales.related().evaluate("2025-05-01", n=3).df().hit_rate.round(2).tolist()
            [0.9, 0.19]
        """
        session, most = self._session, positive_int(n, "n") or 10
        with session.reading() as state, session.warehouse.collect_notes() as remarks:
            asked = self._dataset, self._question, self._budget, since, most
            rows, summary = evaluate(state.engine, session.warehouse, *asked)
            heading = f"after learning from {counted(summary.baskets, 'basket')}"
            return Result(
                session, rows, summary, "method", heading=heading, on_sources=remarks, ask=self._ask
            )

    def contrast(self, group: str, against: str | None = None) -> Result:
        """Compare each itemset or rule between a group of baskets and the other baskets.

        Args:
            group: A SQL condition on a line, over the columns of the source and of `item_info`.
                A basket is in the group if any of its lines satisfies it.
            against: A second such condition. If it is given, the rest consists only of the other
                baskets that have a line which satisfies it.

        Returns:
            A `Result` with the columns of `compare` except `on_sale`, and with the suffixes
            `_rest` and `_group` in place of `_before` and `_after`.

        Example:
            >>> sales.itemsets(0.1).contrast("isodow(ts) >= 6").columns[:4]
            ['itemset', 'found_in', 'count_rest', 'count_group']
        """
        return self._analyse(Contrast(group, against))

    def _subject(self, engine: Engine) -> QuerySubject:
        warehouse = self._session.warehouse
        return QuerySubject(engine, warehouse, self._dataset, self._question, self._budget)

    def _why(self, why: Why) -> Verdict:
        with self._session.reading() as state:
            return why.run(self._subject(state.engine))

    def _analyse(self, analysis: Analysis | Contrast) -> Result:
        session, question = self._session, self._question
        with session.reading() as state, session.warehouse.collect_notes() as remarks:
            rows, summary = analysis.run(self._subject(state.engine))
            noun, heading = question.noun, analysis.heading
            return Result(
                session, rows, summary, noun, heading=heading, on_sources=remarks, ask=self._ask
            )


def _log_notes(notes: tuple[str, ...]) -> None:
    for note in notes:
        log.warning("%s", note)

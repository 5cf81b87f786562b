"""A query whose answer is stored, and kept exact by refreshing."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

from incdb.analysis import comparison, context, trends
from incdb.api import settings
from incdb.api.result import Result, Tabular
from incdb.engine.sql import Sql, Statement, rows_of, sql
from incdb.errors import BudgetError, UsageError, VerificationError
from incdb.maintenance import planner
from incdb.maintenance.ledger import Ledger
from incdb.maintenance.planner import Explanation
from incdb.mining.answer import make_alphabet, spell
from incdb.mining.family import Family
from incdb.mining.fresh import Summary
from incdb.mining.question import share, whole
from incdb.paths import PathLike
from incdb.report import History
from incdb.sources import window as windows
from incdb.sources.types import ZONED
from incdb.storage.session import Session
from incdb.storage.state import State
from incdb.views import answers, lifecycle, origin, runs
from incdb.views import record as records
from incdb.views.parts import family_of
from incdb.views.record import ViewRecord
from incdb.views.runs import Run
from incdb.wording import counted

_KEEP: Any = object()
"""The default of arguments for which None is a value."""


class View(Tabular):
    def __init__(self, session: Session, name: str):
        self._session, self.name = session, name
        self.name = self._record().name

    def result(self) -> Result:
        with self._session.reading() as state:
            view = records.find(state, self.name)
            rows, noun = state.answer(view.name), view.definition.question.noun
            mined = context.of_view(self._session, state, view)
            return Result(self._session, rows, _summary(view), noun, owns=False, context=mined)

    @property
    def ceiling(self) -> int:
        """No itemset that the query could return and that is not `tracked()` has a higher count."""
        return self._record().only_part("ceiling").ledger.ceiling

    def refresh(self, strategy: str = "auto", *, source: object = None) -> Run:
        """Follow whatever happened to the source. A view on a data frame takes it as `source`."""
        planner.check_strategy(strategy)
        session = self._session
        frame = None if source is None else session.warehouse.locate(source, session.engine)
        return lifecycle.refresh(session, self.name, strategy, frame=frame)

    def explain(self, strategy: str = "auto") -> Explanation:
        """What a refresh would do now, and why. Print it."""
        planner.check_strategy(strategy)
        return Explanation.of(lifecycle.explain(self._session, self.name, strategy))

    def alter(
        self,
        *,
        min_support: float | None = None,
        min_count: int | None = None,
        min_confidence: float | None = None,
        slack: float | None = None,
        window: str | timedelta | None = _KEEP,
        schedule: str | None = _KEEP,
        keep_changes: int | str | timedelta | None = None,
        publish: PathLike | None = _KEEP,
    ) -> Run:
        """Change settings, reusing what is stored. Only a new window makes it read the source."""
        with self._session.reading() as state:
            view = records.find(state, self.name)
            source = lifecycle.open_upkeep(self._session, state, view).copy.record.source
            question, new = view.definition.question, dict[str, Any]()
            if min_support is not None or min_count is not None:
                support, count = share(min_support, "min_support"), whole(min_count, "min_count")
                question = replace(question, min_support=support, min_count=count)
            if min_confidence is not None:
                if not question.is_rules:
                    raise UsageError(f"{self.name!r} holds itemsets, which have no confidence.")
                confidence = share(min_confidence, "min_confidence", zero=True)
                question = replace(question, min_confidence=confidence)
            if slack is not None:
                new["slack"] = settings.slack(slack)
            if window is not _KEEP:
                new["window"] = settings.window(state.engine, window, source)
            if schedule is not _KEEP:
                new["schedule"] = settings.schedule(schedule)
            if keep_changes is not None:
                new["keep_changes"] = settings.keep_changes(state.engine, keep_changes)
            if publish is not _KEEP:
                new["publish"] = settings.publish(publish)
        altered = replace(view.definition, question=question, **new)
        return lifecycle.refresh(self._session, self.name, altered=altered)

    def changes(self, since: str | date | None = None) -> Result:
        """Rows added and removed by the last refresh that found a change, or net `since`."""

        def select(state: State, view: ViewRecord) -> Statement:
            if since is None:
                return answers.last_changes(state, view)
            return answers.net_changes(
                state, view, windows.parse(state.engine, since, ZONED, "since")
            )

        return self._read("change", select)

    def runs(self) -> Result:
        """The log of refreshes, failed ones too, the oldest first."""
        return self._read("run", runs.of)

    def border(self) -> Result:
        """The stored constrained negative border, less the sets that never occur."""
        return self._counts(
            "border", lambda family, ledger: rows_of(family.border(), str(ledger.has_border))
        )

    def tracked(self) -> Result:
        """Every itemset whose count the view keeps, frequent or not."""
        return self._counts("tracked", lambda family, _: family.tracked(least=1))

    def compare(self, before: comparison.Times, after: comparison.Times) -> Result:
        """Like `Query.compare`, in the baskets that the view held at its last refresh."""
        with self._session.reading() as state:
            view = records.find(state, self.name)
            upkeep = lifecycle.open_upkeep(self._session, state, view)
            rows, summary = comparison.of_view(upkeep, before, after)
            noun = view.definition.question.noun
            return Result(self._session, rows, summary, noun, heading=comparison.HEADING)

    def trends(
        self, since: str | date | None = None, period: str | None = None, min_count: int = 2
    ) -> Result:
        """Class itemsets as steady, emerging or faded: from `since`, or in the latest baskets."""
        least = whole(min_count, "min_count") or 1
        with self._session.reading() as state:
            view = records.find(state, self.name)
            upkeep, definition = lifecycle.open_upkeep(self._session, state, view), view.definition
            trends.check(
                definition.question, upkeep.copy.record.source.time is not None, since, period
            )
            periods = trends.Trends(
                upkeep.scope(), upkeep.copy, view.moment, definition.max_size, least
            )
            recent = trends.recent_of(state, view) if since is None else None
            return Result(self._session, *periods.classify(since, period, recent), "itemset")

    def verify(self) -> None:
        """Mine the source afresh, and raise if the view differs."""
        with self._session.reading() as state:
            view = records.find(state, self.name)
            upkeep = lifecycle.open_upkeep(self._session, state, view)
            warehouse = origin.warehouse_of(self._session, state, view, upkeep.copy.record)
            rows = upkeep.mine_afresh(warehouse)
            stored = state.answer(view.name)
            missing, extra = state.engine.row(sql("maintenance/verify", fresh=rows, stored=stored))
        if missing or extra:
            raise VerificationError(
                f"View {self.name!r} differs from its query run afresh: it lacks "
                f"{counted(missing, 'row')} and has {extra:,} too many. If the source has changed, "
                "refresh it; if not, refresh(strategy='remine') rebuilds it."
            )

    def drop(self) -> None:
        """Remove the view, and whatever only it used."""
        lifecycle.drop(self._session, self.name)

    def _history(self) -> History:
        log, own = [Run(*row) for row in self.runs().fetchall()], None
        # Until a refresh adds baskets there is no before and after, and every set is `emerging`.
        if any(run.baskets_added for run in log[1:]):
            with suppress(UsageError, BudgetError):  # not every view has trends
                own = self.trends()
        return History(self.name, log, self.changes(), own)

    def _record(self) -> ViewRecord:
        with self._session.reading() as state:
            return records.find(state, self.name)

    def _read(self, noun: str, select: Callable[[State, ViewRecord], Statement]) -> Result:
        with self._session.reading() as state:
            view = records.find(state, self.name)
            rows = state.engine.make(noun, select(state, view))
            return Result(self._session, rows, _summary(view), noun)

    def _counts(self, call: str, sets: Callable[[Family, Ledger], Sql]) -> Result:
        def select(state: State, view: ViewRecord) -> Statement:
            alphabet = make_alphabet(state.engine, state.table("dictionary", view.copy))
            part = view.only_part(call)
            spelled = spell(sets(family_of(state, part), part.ledger), alphabet)
            return sql("maintenance/count_rows", sets=spelled, alphabet=alphabet)

        return self._read("itemset", select)


def _summary(view: ViewRecord) -> Summary:
    return Summary(view.baskets, view.threshold, view.notes)

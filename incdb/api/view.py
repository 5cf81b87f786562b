"""A query whose answer is stored, and kept exact by refreshing."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any

from incdb.analysis import tracked
from incdb.analysis.recommendation import context
from incdb.analysis.subject import Analysis, ViewSubject
from incdb.analysis.why import Why
from incdb.api import settings
from incdb.api.analyses import Analyses
from incdb.api.definition import as_typed
from incdb.api.result import Result
from incdb.engine.sql import Statement
from incdb.errors import BudgetError, UsageError, VerificationError
from incdb.maintenance import planner
from incdb.maintenance.planner import Explanation
from incdb.messages import Message
from incdb.mining import notes
from incdb.paths import PathLike
from incdb.queries.summary import Summary
from incdb.queries.verdict import Verdict
from incdb.report import ViewHistory
from incdb.sources.frames import drained
from incdb.sources.lines import window as windows
from incdb.sources.types import ZONED
from incdb.storage.session import Session
from incdb.views import asked, catalog, lifecycle, runs
from incdb.views.asked import Asked
from incdb.views.catalog import ViewRecord
from incdb.views.origin import Frames
from incdb.views.runs import Run
from incdb.views.stored import StoredView
from incdb.wording import counted

_KEEP: Any = object()
"""The default of the arguments of `alter` for which None removes a setting."""


class View(Analyses):
    """A query whose answer is stored, as `Query.materialize` and `Database.view` return it.

    Attributes:
        name: The view's name. The answer is the table `incdb.<name>`.

    Example:
        >>> view.name, len(view.result())
        ('cross_sell', 133)
    """

    def __init__(self, session: Session, name: str):
        self._session, self.name = session, name
        self.name = self._record().name

    def result(self) -> Result:
        """The stored answer. The result reads the view's table, so it follows later refreshes."""
        with self._open() as view:
            noun, mined = view.record.definition.question.noun, context.of_view(view)
            return Result(
                self._session,
                view.answer.rows(),
                _summary(view.record),
                noun,
                owns=False,
                context=mined,
                ask=self._ask,
            )

    @property
    def ceiling(self) -> int:
        """The highest count that an itemset of the query can have if it is not in `tracked()`.

        Example:
            >>> view.ceiling < view.threshold
            True
        """
        with self._open() as view:
            return view.tracking_record("ceiling").ceiling

    @property
    def definition(self) -> dict[str, Any]:
        """The arguments that define this view, as a dict with the keys of `views.toml`.

        Example:
            >>> view.definition["min_confidence"]
            0.5
        """
        with self._open() as view:
            return as_typed(view.store.record.source, view.record.definition)

    def refresh(self, strategy: str = "auto", *, source: object = None) -> Run:
        """Bring the answer up to date with every insert, update and delete in the source.

        A refresh is one transaction. If it fails, the view keeps its old answer.

        Args:
            strategy: "auto" lets the planner choose. "icap", "nfup" or "remine" requests that
                strategy for this run.
            source: For a view of a data frame, the frame as it is now.

        Returns:
            A `Run` with the strategy, the baskets and rows added and removed, and the time taken.

        Example:
            >>> _ = db.sql("INSERT INTO sales VALUES (-1, '2025-05-30', 'tea', 1)")
            >>> view.refresh().baskets_added
            1
        """
        planner.check_strategy(strategy)
        session, frame = self._session, None
        if source is not None:
            source = drained(source)
            with session.reading() as state:
                frame = session.warehouse.locate(source, state.engine)
        return lifecycle.refresh(session, self.name, strategy, frames=Frames(frame))

    def explain(self, strategy: str = "auto") -> Explanation:
        """Say what a refresh would do now, and why, without changing the view.

        Args:
            strategy: The strategy that the refresh would be given.

        Returns:
            An `Explanation`, which is text to print.

        Example:
            >>> view.explain("remine").strategy
            'remine'
        """
        planner.check_strategy(strategy)
        return Explanation.of(lifecycle.explain(self._session, self.name, strategy))

    def alter(
        self,
        *,
        min_support: float | None = _KEEP,
        min_count: int | None = _KEEP,
        min_confidence: float | None = None,
        slack: float | None = None,
        window: str | timedelta | None = _KEEP,
        schedule: str | None = _KEEP,
        keep_changes: int | str | timedelta | None = None,
        publish: PathLike | None = _KEEP,
        **options: object,
    ) -> Run:
        """Change thresholds or settings, reusing what is stored.

        Only a new window makes the view read its source. Whatever you do not give stays as it is.

        Args:
            min_support: The new minimum support. If the view has only a `min_count`, this
                replaces it.
            min_count: The new minimum count. If the view has only a `min_support`, this replaces
                it. If the view has both, None removes this one.
            min_confidence: The new minimum confidence.
            slack: As in `materialize`.
            window: As in `materialize`. None removes the window.
            schedule: As in `materialize`. None removes the schedule.
            keep_changes: As in `materialize`.
            publish: As in `materialize`. None stops publishing, and leaves the file in place.
            options: `min_lift` and `max_support`; or for related items, `n`, `discount`, `shrink`
                and `damping`.

        Returns:
            The `Run` that updated the answer.

        Example:
            >>> view.alter(min_confidence=0.8).rows_removed
            128
        """
        options |= {"min_support": min_support, "min_count": min_count}
        options |= {"min_confidence": min_confidence}
        removable = {"window": window, "schedule": schedule, "publish": publish}
        others = {"slack": slack, "keep_changes": keep_changes}
        chosen = _without(_KEEP, removable) | _without(None, others)
        with self._open() as view:
            old = view.record.definition
            query = catalog.stored_query(old.question.altered(_without(_KEEP, options)))
            new = settings.checked(view.engine, view.store.record.source, chosen)
        altered = replace(old, query=query, **new)
        return lifecycle.refresh(self._session, self.name, altered=altered)

    def changes(self, since: str | date | None = None) -> Result:
        """List the rows that entered and left the answer.

        Args:
            since: A date or time, for the net changes of the refreshes since then. By default, the
                changes of the last refresh that found any.

        Returns:
            A `Result` with the column `change`, which is "added" or "removed", followed by the
            answer's columns.

        Example:
            >>> _ = view.alter(min_confidence=0.51)
            >>> view.changes().fetchall()[0][:3]
            ('removed', ['parmesan'], ['pasta', 'pesto'])
        """
        if since is None:
            return self._read("change", lambda view: view.answer.last_changes())
        return self._read(
            "change",
            lambda view: view.answer.net_changes(windows.parse(view.engine, since, ZONED, "since")),
        )

    def runs(self) -> Result:
        """List the view's last 1,000 refreshes, including those that failed.

        Returns:
            A `Result` with a column for each field of `Run`, the oldest run first.

        Example:
            >>> view.runs().df().baskets_added.tolist()
            [17669]
        """
        return self._read("run", lambda view: runs.of(view.state, view.record))

    def border(self) -> Result:
        """List the stored negative border: the smallest itemsets that are too rare.

        Returns:
            A `Result` with `itemset` and `count`. Itemsets that never occur are left out.

        Example:
            >>> view.border().fetchall()[0]
            (['burger buns', 'burgers', 'charcoal'], 130)
        """
        return self._read("itemset", tracked.border)

    def tracked(self) -> Result:
        """List every itemset whose count the view keeps, whether it is frequent or not.

        Returns:
            A `Result` with `itemset` and `count`.

        Example:
            >>> view.tracked().fetchall()[0]
            (['bananas'], 2639)
        """
        return self._read("itemset", tracked.itemsets)

    def _why(self, why: Why) -> Verdict:
        with self._open() as view:
            return why.run(ViewSubject(view))

    def _analyse(self, analysis: Analysis) -> Result:
        with self._open() as view:
            rows, summary = analysis.run(ViewSubject(view))
            noun, ask = view.record.definition.question.noun, partial(asked.of_view, view)
            return Result(self._session, rows, summary, noun, heading=analysis.heading, ask=ask)

    def verify(self) -> None:
        """Mine the source from scratch, and raise `VerificationError` if the view differs.

        Example:
            >>> view.verify()
        """
        with self._open() as view:
            missing, extra = view.answer.differences(view.mine_afresh())
        if missing or extra:
            raise VerificationError(
                f"View {self.name!r} differs from its query run afresh: it lacks "
                f"{counted(missing, 'row')} and has {extra:,} too many. "
                + Message("If the source has changed, refresh it; if not, {REMINE} rebuilds it.")
            )

    def drop(self) -> None:
        """Remove the view, and any stored baskets that no other view uses.

        Example:
            >>> view.drop()
            >>> db.views()
            []
        """
        lifecycle.drop(self._session, self.name)

    def _ask(self, _: Summary) -> Asked:
        """Like the rows of its result, a view's question is as of its last refresh."""
        with self._open() as view:
            return asked.of_view(view, asked.measured(view, _summary(view.record)))

    def _history(self) -> ViewHistory:
        log, own = [Run(*row) for row in self.runs().fetchall()], None
        # Until a refresh adds baskets there is no before and after, and every set is `emerging`.
        if any(run.baskets_added for run in log[1:]):
            with suppress(UsageError, BudgetError):  # not every view has trends
                own = self.trends()
        return ViewHistory(self.name, log, self.changes(), own)

    def _record(self) -> ViewRecord:
        with self._session.reading() as state:
            return catalog.find(catalog.all_views(state), self.name)

    def _logged_notes(self) -> tuple[str, ...]:
        """The notes to log. Those about the source were already logged when it was read."""
        return notes.texts(note for note in self._record().notes if note.topic != "source")

    @contextmanager
    def _open(self) -> Iterator[StoredView]:
        with self._session.reading() as state:
            yield StoredView.open(self._session, state, self.name)

    def _read(self, noun: str, select: Callable[[StoredView], Statement]) -> Result:
        with self._open() as view:
            rows = view.engine.make(noun, select(view))
            ask = partial(asked.of_view, view) if noun == "change" else _only_kind(noun)
            return Result(self._session, rows, _summary(view.record), noun, ask=ask)


def _without(absent: object, arguments: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in arguments.items() if value is not absent}


def _only_kind(noun: str) -> Callable[[Summary], Asked]:
    """Describe rows that are not the view's answer. A report shows tracked sets, but not runs."""
    return lambda summary: Asked(query="itemsets" if noun == "itemset" else None)


def _summary(view: ViewRecord) -> Summary:
    population = view.definition.question.presentation.population
    return Summary(view.baskets, view.threshold, notes.texts(view.notes), population=population)

"""A query whose answer is stored, and kept exact by refreshing."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from typing import Any

from incdb.analysis import context, tracked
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
from incdb.mining import notes
from incdb.paths import PathLike
from incdb.queries.summary import Summary
from incdb.queries.verdict import Verdict
from incdb.report import ViewHistory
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
        """The highest count that an itemset of the query can have without being `tracked()`."""
        with self._open() as view:
            return view.tracking_record("ceiling").ceiling

    @property
    def definition(self) -> dict[str, Any]:
        """The arguments that make this view, as a table of `views.toml` has them."""
        with self._open() as view:
            return as_typed(view.store.record.source, view.record.definition)

    def refresh(self, strategy: str = "auto", *, source: object = None) -> Run:
        """Bring the answer up to date with every insert, update and delete in the source.

        Args:
            strategy: "auto" lets the planner choose. "icap", "nfup" or "remine" requests one.
            source: For a view of a data frame, the frame as it is now.

        Returns:
            A `Run` with the strategy, the baskets and rows added and removed, and the time taken.

        Example:
            >>> print(view.refresh())
        """
        planner.check_strategy(strategy)
        session = self._session
        frame = None if source is None else session.warehouse.locate(source, session.engine)
        return lifecycle.refresh(session, self.name, strategy, frames=Frames(frame))

    def explain(self, strategy: str = "auto") -> Explanation:
        """Say what `refresh(strategy)` would do now, and why, without changing the view."""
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
        """Change thresholds or settings, reusing what is stored, and return the `Run`.

        The arguments mean what they do in the view's query and in `materialize`. `options` are
        `max_support`, `min_lift` for rules, and `n`, `discount`, `shrink` and `damping` for
        related items.
        `window=None`, `schedule=None` and `publish=None` remove those settings. Only a new window
        makes the view read its source.

        A lone `min_support` or `min_count` is replaced by either. If the view has both, the one
        that is not given stays, and `min_count=None` removes the floor.

        Example:
            view.alter(min_support=0.02, window="90 days")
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
            since: A date or time, for the net changes since then. By default, the changes of the
                last refresh that found any.

        Returns:
            The column `change` ("added" or "removed"), followed by the answer's columns.

        Example:
            >>> view.changes(since="2025-06-01").df()
        """
        if since is None:
            return self._read("change", lambda view: view.answer.last_changes())
        return self._read(
            "change",
            lambda view: view.answer.net_changes(windows.parse(view.engine, since, ZONED, "since")),
        )

    def runs(self) -> Result:
        """The log of refreshes, including failed ones, the oldest first."""
        return self._read("run", lambda view: runs.of(view.state, view.record))

    def border(self) -> Result:
        """The stored negative border: the smallest infrequent itemsets that occur at all."""
        return self._read("itemset", tracked.border)

    def tracked(self) -> Result:
        """Every itemset whose count the view keeps, frequent or not."""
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
        """Mine the source from scratch, and raise `VerificationError` if the view differs."""
        with self._open() as view:
            missing, extra = view.answer.differences(view.mine_afresh())
        if missing or extra:
            raise VerificationError(
                f"View {self.name!r} differs from its query run afresh: it lacks "
                f"{counted(missing, 'row')} and has {extra:,} too many. If the source has changed, "
                "refresh it; if not, refresh(strategy='remine') rebuilds it."
            )

    def drop(self) -> None:
        """Remove the view, and any stored baskets that no other view uses."""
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
    """Runs and tracked sets do not answer the view's question, but a report can show the sets."""
    return lambda summary: Asked(query="itemsets" if noun == "itemset" else None)


def _summary(view: ViewRecord) -> Summary:
    return Summary(view.baskets, view.threshold, notes.texts(view.notes))

"""A view's answer table, and the history of rows that entered and left it."""

from incdb.engine.sql import Sql, Statement, join, name, rows_of, sql
from incdb.errors import UsageError
from incdb.sources.window import Instant
from incdb.storage.state import State
from incdb.views.record import ViewRecord


def identity(view: ViewRecord) -> Sql:
    """The columns that tell one row of the answer from another."""
    return join(_identity(view))


def _identity(view: ViewRecord) -> list[str]:
    question = view.definition.question
    columns = ["lhs", "rhs"] if question.is_rules else ["itemset"]
    return [name(question.by), *columns] if question.by else columns


def _same_row(view: ViewRecord) -> Sql:
    """Whether `old` and `new` are one row. A segment may be NULL."""
    return join((f"old.{c} IS NOT DISTINCT FROM new.{c}" for c in _identity(view)), " AND ")


def replace(state: State, view: ViewRecord, rows: Sql, now: Instant) -> None:
    """Make `rows` the answer, and record how they differ from the one before."""
    engine, answer, log = state.engine, state.answer(view.name), state.table("changes", view.id)
    is_first = not view.last_change
    changes = sql(
        "maintenance/compare_answers",
        old=rows if is_first else answer,
        new=rows,
        same_row=_same_row(view),
        run=view.last_run,
        at=now,
    )
    if is_first:
        engine.create(log, rows_of(changes, "false"))
        view.created = now
    elif engine.columns(answer) == engine.columns(rows):
        engine.insert(log, changes)
    else:  # the items' type has widened
        engine.create(log, sql("maintenance/both", first=log, second=changes))
    engine.create(answer, sql("maintenance/in_order", rows=rows))
    view.last_change = view.last_run
    _trim(state, view, now)


def last_changes(state: State, view: ViewRecord) -> Statement:
    log = state.table("changes", view.id)
    return _ordered(view, rows_of(log, f"run = {view.last_change}", "* EXCLUDE (run, found)"))


def net_changes(state: State, view: ViewRecord, since: Instant) -> Statement:
    """A row that came and went again, or went and came back, is not a change."""
    if since < view.created:
        return _ordered(view, rows_of(state.answer(view.name), columns="'added' AS change, *"))
    if view.changes_from is not None and since < view.changes_from:
        raise UsageError(
            "The view's history of changes does not reach back that far. It keeps "
            f"{view.definition.keep_changes!r}; raise that with view.alter(keep_changes=…)."
        )
    net = sql(
        "maintenance/net_changes",
        log=state.table("changes", view.id),
        answer=state.answer(view.name),
        identity=identity(view),
        same_row=_same_row(view),
        since=since,
    )
    return _ordered(view, net)


def _ordered(view: ViewRecord, changes: Statement) -> Statement:
    return sql("maintenance/order_changes", changes=changes, identity=identity(view))


def _trim(state: State, view: ViewRecord, now: Instant) -> None:
    log, keep = state.table("changes", view.id), view.definition.keep_changes
    if isinstance(keep, int):
        too_old = state.engine.value(sql("maintenance/too_many_changes", log=log, keep=keep))
    else:
        expired = sql("maintenance/expired_changes", log=log, now=now)
        too_old = state.engine.value(expired, {"keep": keep})
    if too_old is not None:
        state.engine.delete(log, f"found <= {too_old} AND run != {view.last_change}")
        view.changes_from = too_old

"""Planning and running one refresh of a tracked family."""

from dataclasses import replace
from math import floor

from incdb.engine.sql import sql
from incdb.errors import BudgetError
from incdb.maintenance import icap, nfup, planner, remine
from incdb.maintenance.ledger import Job, extent
from incdb.maintenance.planner import Figures, Plan
from incdb.mining import space, top
from incdb.mining.counting import count_items
from incdb.mining.family import BORDER, WAITING


def prepare(job: Job) -> Figures:
    """Do what every strategy begins with: take in new items, and count items in the change."""
    engine, ledger, change = job.engine, job.ledger, job.change
    if ledger.is_new:
        job.is_stale = True
        return Figures(change.added, change.added, obstacle="there is nothing to build on yet")
    obstacle, facts_changed = _take_in_items(job)
    job.is_stale = facts_changed or change.baskets is not None
    if change.baskets and not obstacle:
        counts = count_items(engine, change.baskets)
        engine.run(sql("maintenance/add_item_counts", items=job.items, counts=counts))
    ledger.threshold = _threshold(job)
    ledger.baskets += change.added - change.removed
    border = engine.count(job.sets, BORDER)
    rising = f"{WAITING} AND n >= {ledger.threshold}"
    return Figures(
        baskets=ledger.baskets,
        added=change.added,
        removed=change.removed,
        pairs_per_basket=ledger.pairs_per_basket,
        threshold=ledger.threshold,
        ceiling=ledger.ceiling,
        sets=engine.count(job.sets) - border,
        sets_mined=ledger.sets_mined,
        border=border if ledger.has_border else None,
        closed_bound=sum(partition.bound for partition in nfup.closed_partitions(job)),
        open_baskets=nfup.open_size(job),
        rising_items=engine.count(job.items, rising) if ledger.has_border else 0,
        obstacle=obstacle,
    )


def run(job: Job, plan: Plan, storage: str) -> Plan:
    """Carry out a plan, and give the one that was followed. `storage` is what a re-mine keeps."""
    try:
        if plan.strategy == "icap":
            icap.refresh(job)
        elif plan.strategy == "nfup":
            nfup.refresh(job)
        elif plan.strategy == "none" and not job.ledger.has_border:
            nfup.absorb(job)
    except BudgetError:
        reason = f"{plan.strategy} would have had to count too many sets"
        plan = replace(plan, strategy="remine", reason=reason)
    if plan.strategy != "remine" and job.is_stale and not _settle_top(job):
        plan = replace(plan, strategy="remine", reason="the tracked sets make too few rows for top")
    if plan.strategy == "remine":
        budget = job.scope.budget.results
        remine.refresh(job, lambda baskets: planner.border_limit(baskets, storage, budget))
    elif job.change.rows is not None:
        _, newest = extent(job.engine, job.change.rows)
        times = [time for time in (newest, job.ledger.newest) if time is not None]
        job.ledger.newest = max(times, default=None)
    return plan


def _settle_top(job: Job) -> bool:
    """Give a view of the `top` rows its threshold, if the tracked sets make that many."""
    ledger = job.ledger
    if job.scope.question.has_threshold:
        return True
    last = top.cut(job.scope, job.family, ledger.baskets, ledger.ceiling + 1)
    ledger.threshold = last or ledger.threshold
    return last is not None


def _threshold(job: Job) -> int:
    """The threshold after the change. For `top` it is a guess, low enough to leave enough rows."""
    question, ledger, change = job.scope.question, job.ledger, job.change
    baskets = ledger.baskets + change.added - change.removed
    if question.has_threshold:
        return question.threshold(baskets)
    if not change.baskets:
        return ledger.threshold
    return max(1, floor((1 - job.slack / 2) * ledger.threshold * baskets / max(ledger.baskets, 1)))


def _take_in_items(job: Job) -> tuple[str | None, bool]:
    """Add new items to the family, unless the item info has undone what it was built on."""
    engine, scope = job.engine, job.scope
    if space.premise(scope) != job.ledger.space.premise:
        return "the item info changed what can be pushed down", True
    classes = engine.make(
        "classes", space.classify(scope, job.ledger.space.groups), scope.constraint.values
    )
    known, moved, changed = engine.row(
        sql("maintenance/compare_items", items=job.items, classes=classes)
    )
    if moved:
        return "the item info moved items across a constraint", True
    if classes.size > known:
        new = sql("maintenance/unseen_items", classes=classes, known=known)
        no_counts = sql("maintenance/no_counts")
        engine.insert(job.items, job.family.new_items(new, no_counts, -classes.size))
    if changed:
        engine.run(sql("maintenance/update_items", items=job.items, classes=classes))
    return None, changed > 0

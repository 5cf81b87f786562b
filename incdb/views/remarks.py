"""The notes that a view keeps beside its answer."""

from collections.abc import Iterable

from incdb.engine.sql import rows_of
from incdb.maintenance.ledger import Job
from incdb.mining import notes


def on_answer(jobs: list[Job], earlier: tuple[str, ...], *, is_empty: bool) -> list[str]:
    scope = jobs[0].scope
    occurring = scope.engine.gather("items", (rows_of(job.items, "n > 0", "id, n") for job in jobs))
    said = [*notes.on_constraint(scope, occurring), *_on_huge_baskets(jobs, earlier)]
    if is_empty:
        baskets = sum(job.ledger.baskets for job in jobs)
        threshold = min(job.ledger.threshold for job in jobs)
        said += notes.on_no_rows(scope, occurring, baskets, threshold)
    return said


def _on_huge_baskets(jobs: list[Job], earlier: tuple[str, ...]) -> Iterable[str]:
    """Measuring every basket must not be what makes a refresh slow, so the note may stand."""
    baskets = sum(job.ledger.baskets for job in jobs)
    if not any(job.history_passes for job in jobs) and sum(map(_huge_work, jobs)) < baskets:
        return (note for note in earlier if note.startswith(notes.HUGE_BASKETS))
    engine = jobs[0].engine
    sizes = (rows_of(notes.histogram(engine, job.current())) for job in jobs)
    return notes.on_huge_baskets(engine, engine.gather("sizes", sizes))


def _huge_work(job: Job) -> int:
    if job.change.rows is None:
        return 0
    work = rows_of(job.change.rows, f"len(items) > {notes.HUGE}", "sum(len(items) * len(items))")
    return job.engine.shards.sums(work)[0]

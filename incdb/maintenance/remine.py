"""Starting again from the stored baskets."""

from collections.abc import Callable

from incdb.engine.sql import Sql, sql
from incdb.errors import BudgetError
from incdb.maintenance.ledger import Job, Partition, extent
from incdb.mining import sides, space, top
from incdb.mining.counting import Baskets, count_items
from incdb.mining.family import BORDER, EXPANDED
from incdb.mining.search import Search


def refresh(job: Job, largest_border: Callable[[int], int | None]) -> None:
    """Mine all the baskets, keeping a border up to the size that their number allows."""
    engine, scope, ledger = job.engine, job.scope, job.ledger
    job.history_passes = 0
    baskets = job.history()
    ledger.baskets, ledger.newest = extent(engine, baskets.rows)
    border_limit = largest_border(ledger.baskets)
    counts = count_items(engine, baskets)
    if scope.question.has_threshold:
        ledger.threshold = scope.question.threshold(ledger.baskets)
    else:
        _, ledger.threshold = top.descend(scope, baskets, counts, ledger.baskets)
    ledger.space = space.choose(scope, counts, baskets, border=border_limit is not None)
    try:
        search = _search(job, baskets, counts, job.mark, border_limit)
    except BudgetError:
        if job.mark == ledger.threshold:
            raise
        search = _search(job, baskets, counts, ledger.threshold, border_limit)  # without slack
    sides.complete(scope, job.family, baskets)
    job.empty_open_partition(beside=baskets.rows)
    ledger.has_border = search.keeps_border
    ledger.ceiling = border_ceiling(job) if ledger.has_border else search.mark - 1
    ledger.partitions = [] if ledger.has_border else [Partition(ledger.ceiling, ledger.newest)]
    ledger.pairs_per_basket = search.work / max(ledger.baskets, 1)
    ledger.sets_mined = engine.count(job.sets, EXPANDED)


def border_ceiling(job: Job) -> int:
    """The highest count on the border: every untracked set has a subset there, or never occurs."""
    ceiling = sql("maintenance/ceiling", items=job.items, sets=job.sets, border=Sql(BORDER))
    return int(job.engine.value(ceiling))


def _search(job: Job, baskets: Baskets, counts: Sql, mark: int, border_limit: int | None) -> Search:
    job.family.start(job.scope, counts)
    search = Search(job.scope, job.family, job.ledger.threshold, mark, border_limit)
    search.mine(baskets)
    return search

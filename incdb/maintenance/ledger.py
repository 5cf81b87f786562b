"""What a view knows about its tracked family, and the job of bringing that up to date.

The invariant: tracked sets have exact counts, and no untracked set that the query could return
has a count above the *ceiling*. While the ceiling is below the threshold, the answer is a filter
on the tracked family.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil

from incdb.engine.engine import Engine
from incdb.engine.sql import Sql, rows_of, sql
from incdb.mining.counting import Baskets
from incdb.mining.family import Family
from incdb.mining.scope import Scope
from incdb.mining.space import Space
from incdb.sources.window import END_OF_TIME, Instant
from incdb.storage.change import Change

NEWEST = Sql(f"coalesce(epoch_us(newest), if(newest > 'epoch', {END_OF_TIME}, NULL))")
"""The time of a basket's newest line as an instant, even if it is infinite."""


def extent(engine: Engine, baskets: Sql, newest: Sql = NEWEST) -> tuple[int, Instant | None]:
    """The number of some baskets, and the time of their newest line."""
    each = engine.shards.gather(rows_of(baskets, columns=f"count(*) AS n, max({newest}) AS newest"))
    size, latest = engine.row(rows_of(each, columns="sum(n), max(newest)"))
    return size, latest


@dataclass(frozen=True)
class Partition:
    """A closed part of the baskets, in which no untracked set has a count above `bound`."""

    bound: int
    newest: Instant | None


@dataclass
class Ledger:
    space: Space = field(default_factory=lambda: Space((), True, ""))
    baskets: int = 0
    threshold: int = 1
    ceiling: int = 0
    has_border: bool = False
    partitions: list[Partition] = field(default_factory=list)
    """NFUP's closed partitions; there are none while a border is stored."""
    newest: Instant | None = None
    """No basket has a later line."""
    pairs_per_basket: float = 0
    """As the last mine found it."""
    sets_mined: int = 0

    @property
    def is_new(self) -> bool:
        return not self.space.premise


@dataclass
class Part:
    """One tracked family. A view has one or, with `by`, one for each segment."""

    id: int
    key: str | None = None
    ledger: Ledger = field(default_factory=Ledger)


@dataclass
class Job:
    """One refresh of one family."""

    scope: Scope
    part: Part
    items: Sql
    sets: Sql
    open_partition: Sql
    change: Change
    slack: Fraction
    cutoff: Instant | None
    current: Callable[[], Sql]
    """Gives all the baskets as they are now."""
    history_passes: int = 0
    is_stale: bool = False
    """Whether the answer must be made again."""

    @property
    def ledger(self) -> Ledger:
        return self.part.ledger

    @property
    def engine(self) -> Engine:
        return self.scope.engine

    @property
    def family(self) -> Family:
        return Family(self.items, self.sets, self.ledger.space)

    @property
    def mark(self) -> int:
        """The count down to which sets are tracked."""
        return max(1, ceil((1 - self.slack) * self.ledger.threshold))

    def history(self) -> Baskets:
        self.history_passes += 1
        self.engine.report("reading the history")
        return Baskets(self.current())

    def empty_open_partition(self, beside: Sql) -> None:
        self.engine.shards.clear(self.open_partition, sql("maintenance/no_open_baskets"), beside)

    def add_counts(self, counted: Sql) -> int:
        """Give the number of sets whose counts changed."""
        update = sql("maintenance/add_counts", sets=self.sets, counted=counted)
        return int(self.engine.value(update))

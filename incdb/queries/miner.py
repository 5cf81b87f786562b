"""The interface through which a kind of query is computed and kept exact."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pkgutil import resolve_name
from typing import ClassVar, Generic, TypeVar, cast

from incdb.engine.engine import Engine, Table
from incdb.engine.sql import Sql
from incdb.errors import UsageError
from incdb.maintenance.maintainer import Maintainer
from incdb.maintenance.tracked import Tracked
from incdb.mining.answer import AllBaskets
from incdb.mining.budget import Budget
from incdb.mining.measures.sums import Sums
from incdb.mining.notes import Note
from incdb.mining.scope import Scope
from incdb.queries.inquiry import Inquiry
from incdb.queries.sellers import Sellers
from incdb.queries.spec import Spec
from incdb.sources.dataset import Dataset
from incdb.sources.lines.source import Source
from incdb.sources.lines.window import Instant
from incdb.sources.warehouse import Warehouse
from incdb.storage.derivation import Derivation
from incdb.storage.details import Details
from incdb.storage.dictionary import Dictionary
from incdb.storage.per_segment import PerSegment

S = TypeVar("S", bound=Spec)

TableNames = Callable[[str], Sql]
"""Returns the full name of one of a view's tables. All such tables are dropped with the view."""


@dataclass(frozen=True)
class MiningInput:
    """The baskets that one query mines."""

    baskets: Table
    """`segment`, `items` and the columns of `Details`, after the scope's derivation."""
    sizes: PerSegment
    """The number of baskets in each segment, including any that were not read."""
    total: int
    read_all: AllBaskets
    """Reads the source again, for a miner that does not always read all baskets."""


@dataclass(frozen=True)
class Mined:
    rows: Table
    """The answer as users see it, in its order."""
    threshold: PerSegment
    why_empty: Callable[[], list[Note]]
    """Called only if there are no rows."""
    sellers: Sellers | None = None


@dataclass(frozen=True)
class ViewState:
    """What a maintainer needs to know of the view that it refreshes."""

    table: TableNames
    baskets: int | None
    """The number of baskets before this refresh, or None if the view is new."""
    slack: Fraction
    strategy: str
    """The strategy that was passed to `materialize`."""
    cutoff: Instant | None
    """The latest time that the view's window leaves out after this refresh."""
    tracked: Callable[[Scope], Tracked]
    """Opens the view's tracked itemsets."""


class Miner(ABC, Generic[S]):
    """Computes one kind of query. It has no state: the spec is `scope.question`."""

    sample_budget: ClassVar[Budget] = Budget(20_000)
    """The budget with which `explain` mines its sample."""
    sql_remark: ClassVar[str] = ""
    """What `explain` says about the statements that it shows."""

    def bind(
        self, spec: S, dataset: Dataset, warehouse: Warehouse, engine: Engine
    ) -> tuple[S, Source]:
        """Check the options that depend on the source, and choose the columns to read from it."""
        return spec, dataset.source

    def derivation(self, spec: S, dictionary: Dictionary, info: Sql | None) -> Derivation:
        """How the baskets to mine are made from the source's. By default they are the same."""
        return Derivation(dictionary)

    def measures(self, spec: S, details: Details) -> list[Sums]:
        """The sums beside the count that `scope.tallies` must provide."""
        return []

    def needs_all_baskets(self, scope: Scope[S]) -> bool:
        """If false, a query does not read the items that are infrequent or fail the constraint."""
        return True

    @abstractmethod
    def mine(self, scope: Scope[S], read: MiningInput) -> Mined:
        """Compute the answer from scratch, in scratch tables."""

    @abstractmethod
    def maintainer(self, scope: Scope[S], view: ViewState) -> Maintainer:
        """The object that carries out one refresh of a view, or its first build."""

    def why(self, inquiry: Inquiry[S]) -> None:
        """Record one row's figures in the inquiry, and a reason for each argument that it fails."""
        raise UsageError(f"why is not available for {inquiry.scope.question.query}.")

    def stored_sizes(self, engine: Engine, table: TableNames) -> PerSegment | None:
        """The size of each segment of a view that keeps no `ThresholdTable`."""
        return None

    def stored_item_counts(self, engine: Engine, table: TableNames) -> Sql | None:
        """A view's count `n` of each item `id`, if its suggestions are filled with bestsellers."""
        return None

    def scope(self, spec: S, dictionary: Dictionary, info: Sql | None, budget: Budget) -> Scope[S]:
        """Bind a spec to the items of the source's baskets."""
        derivation = self.derivation(spec, dictionary, info)
        measures = self.measures(spec, dictionary.details)
        return Scope(spec, derivation.dictionary, info, budget, derivation, measures)


def miner_of(spec: S) -> Miner[S]:
    return cast(Miner[S], resolve_name(spec.miner)())

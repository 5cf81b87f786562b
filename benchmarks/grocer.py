"""Synthetic baskets in the shape of a grocer's year: a wide catalogue whose favourites drift."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

FIRST_DAY = np.datetime64("2025-01-01")
HEAD = 10  # the shift of Zipf's law that puts the bestseller in about one basket of ten
DRIFT = 0.15  # the deviation of a week's step in the logarithm of an item's popularity


@dataclass(frozen=True)
class Grocer:
    baskets: int = 150_000
    items: int = 100_000
    days: int = 365
    basket_size: int = 10

    @cached_property
    def _weeks(self) -> list[NDArray[np.float64]]:
        """Each week's cumulative popularity of the items."""
        rng, weights, weeks = np.random.default_rng(0), 1 / (np.arange(self.items) + HEAD), []
        for _ in range(-(-self.days // 7)):
            weeks.append(np.cumsum(weights) / weights.sum())
            weights = weights * rng.lognormal(0, DRIFT, self.items)
        return weeks

    def write(self, path: Path, days: range) -> None:
        """Writes the lines (tid, ts, item) of some days, which are the same in every call."""
        pq.write_table(pa.concat_tables(map(self._day, days)), path, row_group_size=122_880)

    def _day(self, day: int) -> pa.Table:
        rng, count = np.random.default_rng([1, day]), self.baskets // self.days
        sizes = rng.geometric(1 / self.basket_size, count)
        tids = np.repeat(np.arange(count) + day * count, sizes)
        items = np.searchsorted(self._weeks[day // 7], rng.random(len(tids)))
        return pa.table({"tid": tids, "ts": np.full(len(tids), FIRST_DAY + day), "item": items})

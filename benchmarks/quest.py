"""Synthetic baskets after Agrawal and Srikant, "Fast Algorithms for Mining Association Rules".

Baskets are filled from a pool of weighted patterns, each of which loses some items on the way
(section 2.4.3). As in IBM's own program, items have exponential weights too.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

SCHEMA = pa.schema([("tid", pa.int64()), ("item", pa.int32())])
CHUNK = 250_000  # baskets made at a time
ROW_GROUP = 122_880  # lines, as DuckDB writes them
CORRELATION = 0.5  # the mean share of a pattern that comes from the one before
CORRUPTION = (0.5, 0.1**0.5)  # mean and deviation of a pattern's chance to lose one more item


@dataclass(frozen=True)
class Pool:
    """Patterns, a padded row of items each, with their sizes, weights and corruption levels."""

    items: Ints
    sizes: Ints
    weights: Floats
    corruption: Floats


@dataclass(frozen=True)
class Quest:
    """An endless seeded series of baskets. The defaults are the paper's T10.I4."""

    basket_size: int = 10
    pattern_size: int = 4
    items: int = 1_000
    patterns: int = 2_000
    seed: int = 0

    def baskets(self, count: int, first: int = 0, drift: float = 0.0) -> pa.Table:
        """The lines of `count` baskets with tids from `first`, in tid order.

        `drift` is the share of their patterns that come from a second, unrelated pool.
        """
        rng = np.random.default_rng([self.seed, first, count])
        tids, items = self._lines(rng, count, drift)
        keys = np.sort(tids * self.items + items)
        tids, items = np.divmod(keys[np.diff(keys, prepend=-1) > 0], self.items)
        return pa.table([tids + first, items.astype(np.int32)], schema=SCHEMA)

    def write(self, path: Path, count: int, first: int = 0, drift: float = 0.0) -> None:
        """Writes such baskets to one Parquet file, a chunk at a time."""
        with pq.ParquetWriter(path, SCHEMA) as writer:
            for done in range(0, count, CHUNK):
                chunk = self.baskets(min(CHUNK, count - done), first + done, drift)
                writer.write_table(chunk, row_group_size=ROW_GROUP)

    def _lines(self, rng: np.random.Generator, count: int, drift: float) -> tuple[Ints, Ints]:
        """Lays patterns end to end and cuts the row into baskets of Poisson sizes."""
        ends = np.cumsum(1 + rng.poisson(self.basket_size - 1, 2 * count + 20))
        picks, sizes = self._draw(rng, count * self.basket_size + 1_000, drift)
        stops = np.cumsum(sizes)
        # A pattern that does not fit goes in anyway half the time, and else to the next basket.
        places = np.where(rng.random(len(sizes)) < 0.5, stops - sizes, stops - 1)
        slots = np.searchsorted(ends, places, side="right")
        tids = np.cumsum(np.diff(slots, prepend=slots[0]) > 0)
        used = tids < count
        return np.repeat(tids[used], sizes[used]), self._corrupt(rng, picks[used], sizes[used])

    def _draw(self, rng: np.random.Generator, draws: int, drift: float) -> tuple[Ints, Ints]:
        """Picks patterns by weight, and how many items each keeps. Emptied ones are left out."""
        pool = self._pool
        weights = pool.weights * np.repeat([1 - drift, drift], self.patterns)
        picks = rng.permutation(np.repeat(np.arange(len(weights)), rng.multinomial(draws, weights)))
        sizes = pool.sizes[picks] - (rng.geometric(1 - pool.corruption[picks]) - 1)
        return picks[sizes > 0], sizes[sizes > 0]

    def _corrupt(self, rng: np.random.Generator, picks: Ints, sizes: Ints) -> Ints:
        """Keeps `sizes` random items of each picked pattern, by selection sampling."""
        left, wanted = self._pool.sizes[picks], sizes.copy()
        keep = np.zeros((len(picks), self._pool.items.shape[1]), dtype=bool)
        rows = np.arange(len(picks))
        for column in range(keep.shape[1]):
            taken = rows[rng.random(len(rows)) * (left[rows] - column) < wanted[rows]]
            keep[taken, column] = True
            wanted[taken] -= 1
            rows = rows[wanted[rows] > 0]
        rows, columns = np.nonzero(keep)
        return self._pool.items[picks[rows], columns]

    @cached_property
    def _pool(self) -> Pool:
        """The usual patterns, then as many that drift brings in. Each half's weights sum to 1."""
        rng = np.random.default_rng(self.seed)
        total = 2 * self.patterns
        sizes = 1 + rng.poisson(self.pattern_size - 1, total)
        popularity = np.cumsum(rng.exponential(size=self.items))
        items = np.zeros((total, sizes.max()), dtype=np.int64)
        pattern: list[int] = []
        for row, size in enumerate(sizes):
            shared = min(size, round(size * rng.exponential(CORRELATION)))
            pattern = rng.permutation(pattern)[:shared].tolist()
            while len(pattern) < size:
                item = int(np.searchsorted(popularity, rng.random() * popularity[-1]))
                if item not in pattern:
                    pattern.append(item)
            items[row, :size] = pattern
        weights = rng.exponential(size=(2, self.patterns))
        weights /= weights.sum(axis=1, keepdims=True)
        return Pool(items, sizes, weights.ravel(), rng.normal(*CORRUPTION, total).clip(0, 0.99))

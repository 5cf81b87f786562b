"""Chooses the number of shards, splits and tasks for a number of lines.

A *split* is a part of the source that is read at once. A *shard* is a part of the baskets.
"""

_MIN_LINES = 100_000
"""Fewer lines than this do not repay the cost of starting a task."""
_LINES_PER_SHARD = 8_000_000
LINES_PER_SPLIT = 4_000_000
"""The most lines of a source that a task holds in memory while it distributes them."""
_LINES_PER_TASK = 20_000_000


def shards(lines: int, cores: int) -> int:
    return _parts(lines, cores, _LINES_PER_SHARD)


def splits(lines: int, cores: int) -> int:
    return _parts(lines, cores, LINES_PER_SPLIT)


def tasks(parts: int, lines: int, cores: int) -> int:
    """The number of tasks. One may take several small parts, since starting it is expensive."""
    return min(parts, _multiple_of_cores(lines, cores, _LINES_PER_TASK))


def _parts(lines: int, cores: int, max_lines: int) -> int:
    return max(1, min(lines // _MIN_LINES, _multiple_of_cores(lines, cores, max_lines)))


def _multiple_of_cores(lines: int, cores: int, max_lines: int) -> int:
    """Enough parts for the lines, rounded up to a multiple of the cores so that none is idle."""
    return cores * max(1, -(-lines // (max_lines * cores)))

"""How many shards and tasks some lines are worth."""

_FEWEST_LINES = 100_000
"""Less work than this is not worth a task's start."""
_LINES_PER_SHARD = 8_000_000
LINES_PER_SPLIT = 4_000_000
"""A task holds this many of a source's lines at once, to deal them."""
_LINES_PER_TASK = 20_000_000


def shards(lines: int, cores: int) -> int:
    return _parts(lines, cores, _LINES_PER_SHARD)


def splits(lines: int, cores: int) -> int:
    return _parts(lines, cores, LINES_PER_SPLIT)


def tasks(parts: int, lines: int, cores: int) -> int:
    """Starting a task costs more than a small part does, so one task may take several."""
    return min(parts, _whole_rounds(lines, cores, _LINES_PER_TASK))


def _parts(lines: int, cores: int, most_lines: int) -> int:
    return max(1, min(lines // _FEWEST_LINES, _whole_rounds(lines, cores, most_lines)))


def _whole_rounds(lines: int, cores: int, most_lines: int) -> int:
    """A multiple of the cores, so that none is idle in the last round."""
    return cores * max(1, -(-lines // (most_lines * cores)))

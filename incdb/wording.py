"""Small phrases that messages share."""

from collections.abc import Iterable
from difflib import get_close_matches


def counted(number: int, noun: str) -> str:
    """`counted(1200, "basket")` is "1,200 baskets"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def alternatives(wanted: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known name, or else lists some."""
    by_folded = {name.casefold(): name for name in known}
    if nearest := get_close_matches(wanted.casefold(), by_folded, n=1):
        return f" Did you mean {by_folded[nearest[0]]!r}?"
    names = [repr(name) for name in by_folded.values()]
    return f" It has {', '.join(names[:20])}{', …' if names[20:] else ''}." if names else ""

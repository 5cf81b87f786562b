"""Errors that point to a span of the constraint's text."""

from collections.abc import Iterable
from difflib import get_close_matches

from incdb.errors import ConstraintError

Span = tuple[int, int]

_CONTEXT = 40


class SpanError(Exception):
    """A problem at a span of the text. `parse` turns it into a ConstraintError."""

    def __init__(self, message: str, span: Span) -> None:
        super().__init__(message)
        self.message, self.span = message, span

    def with_excerpt(self, text: str) -> ConstraintError:
        start, end = self.span
        end = min(end, start + _CONTEXT)
        first, last = max(0, start - _CONTEXT), end + _CONTEXT
        before = ("..." if first else "") + text[first:start]
        line = before + text[start:last] + ("..." if last < len(text) else "")
        line = "".join(char if char.isprintable() else " " for char in line)
        carets = " " * len(before) + "^" * max(1, end - start)
        return ConstraintError(self.message + f"\n  {line}\n  {carets}")


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the closest choice, or lists the choices if none is close."""
    spellings = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(name.casefold()[:100], spellings, n=1):
        return f"Did you mean {spellings[nearest[0]]}?"
    listed = list(spellings.values())
    return f"Choose from {', '.join(listed[:20])}{', ...' if len(listed) > 20 else '.'}"

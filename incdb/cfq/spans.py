"""Errors that point to a span of the constraint's text."""

from collections.abc import Iterable
from difflib import get_close_matches

from sqlglot import exp
from sqlglot.tokenizer_core import Token

from incdb.errors import ConstraintError

Span = tuple[int, int]

_CONTEXT = 40


def has_span(node: exp.Expr) -> bool:
    """Whether the node has a span of its own. The `a in b` inside `a not in b` has none."""
    return "span" in node.meta


def node_span(node: exp.Expr) -> Span:
    """The node's span in the text, or else that of its nearest ancestor that has one."""
    while not has_span(node) and node.parent:
        node = node.parent
    start, end = node.meta["span"]
    return start, end


class SpanError(Exception):
    """A problem at a span of the text. `parse` turns it into a ConstraintError."""

    def __init__(self, message: str, place: Span | Token | exp.Expr) -> None:
        super().__init__(message)
        if isinstance(place, Token):
            place = place.start, place.end + 1
        self.message, self.span = message, place if isinstance(place, tuple) else node_span(place)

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

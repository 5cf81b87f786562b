"""Tokens -> sqlglot's syntax tree, in which each node knows its place in the text."""

from collections.abc import Callable
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.errors import ParseError
from sqlglot.parsers.duckdb import DuckDBParser
from sqlglot.tokenizer_core import Token, TokenType

from incdb.cfq.places import Mistake, Span
from incdb.cfq.tokens import MAX_NESTING, span_of, tokenize


def _placed(method: Callable[..., Any]) -> Callable[..., Any]:
    def parse(self: "_Parser", *args: Any, **kwargs: Any) -> Any:
        first = self._curr
        node = method(self, *args, **kwargs)
        if node is not None:
            node.meta.setdefault("span", (first.start, self._prev.end + 1))
        return node

    return parse


class _Parser(DuckDBParser):
    """Leaves every function call as `Anonymous`, and notes where each node stands."""

    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {}
    NO_PAREN_FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {}

    _parse_disjunction = _placed(DuckDBParser._parse_disjunction)
    _parse_conjunction = _placed(DuckDBParser._parse_conjunction)
    _parse_equality = _placed(DuckDBParser._parse_equality)
    _parse_unary = _placed(DuckDBParser._parse_unary)
    _parse_column = _placed(DuckDBParser._parse_column)

    def _parse_between(self, this: exp.Expr | None) -> exp.Between:
        start = self._index
        between = super()._parse_between(this)
        kinds = [token.token_type for token in self._tokens[start : self._index]]
        if TokenType.AND not in kinds:  # sqlglot does without it
            raise Mistake("Write `between` as in between 1 and 5.", span_of(self._prev))
        return between

    def raise_error(self, message: str, token: Token | None = None) -> None:
        place = self._curr or self._prev
        raise _Stuck(span_of(place), at_end=not self._curr)


class _Stuck(ParseError):
    """A ParseError, because the parser catches those when it tries another reading."""

    def __init__(self, span: Span, at_end: bool) -> None:
        super().__init__(
            "The constraint ends too soon: something should follow this."
            if at_end
            else "This is not expected here. Is a value, a comparison, `and` or `or` missing?"
        )
        self.span = span


def read(text: str) -> exp.Expr:
    """The text as a syntax tree, which may still hold nodes that the language lacks."""
    tokens = tokenize(text)
    if not tokens:
        raise Mistake("A condition should follow the |.", (0, len(text)))
    try:
        [tree] = _Parser(dialect="duckdb")._parse(_Parser._parse_disjunction, tokens, text)
    except _Stuck as error:
        raise Mistake(str(error), error.span) from None
    except ParseError:  # how sqlglot reports that it ran out of stack
        raise Mistake(f"Conditions nest at most {MAX_NESTING} deep.", (0, len(text))) from None
    assert tree is not None
    return tree


def is_placed(node: exp.Expr) -> bool:
    """Whether it is one stretch of text. The `a in b` within `a not in b` is not."""
    return "span" in node.meta


def place(node: exp.Expr) -> Span:
    """Where the node stands, or else the nearest node around it."""
    while not is_placed(node) and node.parent:
        node = node.parent
    start, end = node.meta["span"]
    return start, end

"""Parses tokens into a tree of sqlglot nodes, each with its span in the text for error messages.

sqlglot's own parser records few positions, and its compiled build cannot be extended.

    condition   = conjunction {"or" conjunction}
    conjunction = comparison {"and" comparison}
    comparison  = predicate {("=" | "!=" | "<" | "<=" | ">" | ">=") predicate}
    predicate   = sum [["not"] ("in" | "like" | "between" | "is" | "@>" | "<@" | "&&") ...]
    sum         = operand {("+" | "-") operand}
    operand     = "not" comparison | ("+" | "-") operand | value | list | call | name {"." name}
"""

from collections.abc import Callable, Mapping

from sqlglot import exp
from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from incdb.cfq.spans import SpanError
from incdb.cfq.tokens import MAX_NESTING, tokenize

_COMPARISONS = {
    **{T.EQ: exp.EQ, T.NEQ: exp.NEQ},
    **{T.LT: exp.LT, T.LTE: exp.LTE, T.GT: exp.GT, T.GTE: exp.GTE},
}
_SET_OPERATORS = {T.AT_GT: "@>", T.LT_AT: "<@", T.DAMP: "&&"}
_NAMES = (T.VAR, T.IDENTIFIER)


def parse_syntax(text: str) -> exp.Expr:
    """Parse the text. The tree may have nodes that `checker` will refuse."""
    tokens = tokenize(text)
    if not tokens:
        raise SpanError("A condition should follow the |.", (0, len(text)))
    try:
        return _Parser(tokens).parse()
    except RecursionError:
        raise SpanError(f"Conditions nest at most {MAX_NESTING} deep.", (0, len(text))) from None


class _Parser:
    """A recursive-descent parser, with one method for each rule of the grammar."""

    def __init__(self, tokens: list[Token]):
        self._tokens, self._position = tokens, 0

    def parse(self) -> exp.Expr:
        tree = self._with_span(self._condition(), 0)
        if self._position < len(self._tokens):
            raise self._unexpected()
        return tree

    def _condition(self) -> exp.Expr:
        return self._chain({T.OR: exp.Or}, self._conjunction)

    def _conjunction(self) -> exp.Expr:
        return self._chain({T.AND: exp.And}, self._comparison)

    def _comparison(self) -> exp.Expr:
        return self._chain(_COMPARISONS, self._predicate)

    def _predicate(self) -> exp.Expr:
        start, left = self._position, self._sum()
        negated = bool(self._take(T.NOT))
        node: exp.Expr
        if sign := self._take(*_SET_OPERATORS):
            node = exp.Operator(
                this=left, operator=_SET_OPERATORS[sign.token_type], expression=self._sum()
            )
        elif self._take(T.IS):
            negated ^= bool(self._take(T.NOT))
            node = exp.Is(this=left, expression=self._operand())
        elif negated and self._take(T.NULL):
            node = exp.Is(this=left, expression=exp.Null())
        elif self._take(T.IN):
            listed = self._list(T.L_PAREN, T.R_PAREN)
            field = self._sum() if listed is None else None
            node = exp.In(this=left, expressions=listed, field=field)
        elif self._take(T.BETWEEN):
            low = self._sum()
            if not self._take(T.AND):
                raise SpanError("Write `between` as in between 1 and 5.", self._here())
            node = exp.Between(this=left, low=low, high=self._sum())
        elif word := self._take(T.LIKE, T.ILIKE):
            kind = exp.Like if word.token_type == T.LIKE else exp.ILike
            node, negated = kind(this=left, expression=self._sum(), negate=negated), False
            if self._take(T.ESCAPE):
                node = exp.Escape(this=node, expression=exp.Literal.string(self._text(T.STRING)))
        elif negated:
            raise self._unexpected()
        else:
            return left
        return self._with_span(exp.Not(this=node) if negated else node, start)

    def _sum(self) -> exp.Expr:
        """Sums are parsed only so that the error can say that arithmetic is not supported."""
        node = self._operand()
        while self._take(T.PLUS, T.DASH):
            node = exp.Add(this=node, expression=self._operand())
        return node

    def _operand(self) -> exp.Expr:
        start = self._position
        node: exp.Expr
        if self._take(T.NOT):
            node = exp.Not(this=self._comparison())
        elif sign := self._take(T.PLUS, T.DASH):
            node = exp.Neg(this=self._operand()) if sign.text == "-" else self._operand()
        elif (listed := self._list(T.L_PAREN, T.R_PAREN)) is not None:
            node = exp.Paren(this=listed[0]) if len(listed) == 1 else exp.Tuple(expressions=listed)
        elif (listed := self._list(T.L_BRACKET, T.R_BRACKET)) is not None:
            node = exp.Array(expressions=listed)
        elif name := self._take(*_NAMES):
            node = self._named(name.text)
        else:
            node = self._value()
        return self._with_span(node, start)

    def _named(self, name: str) -> exp.Expr:
        """A call, a variable or an attribute."""
        if self._take(T.L_PAREN):
            is_distinct, arguments = self._take(T.DISTINCT), self._elements(T.R_PAREN)
            arguments = [exp.Distinct(expressions=arguments)] if is_distinct else arguments
            return exp.Anonymous(this=name, expressions=arguments)
        parts = [name]
        while len(parts) < 3 and self._take(T.DOT):
            parts.append(self._text(*_NAMES, T.STRING))
        names = map(exp.to_identifier, reversed(parts))
        return exp.Column(**dict(zip(("this", "table", "db"), names, strict=False)))

    def _value(self) -> exp.Expr:
        if self._take(T.PARAMETER):
            return exp.Placeholder(this=self._text(*_NAMES, T.NUMBER))
        if self._take(T.NULL):
            return exp.Null()
        if truth := self._take(T.TRUE, T.FALSE):
            return exp.Boolean(this=truth.token_type == T.TRUE)
        if text := self._take(T.STRING):
            return exp.Literal.string(text.text)
        point = "0." if self._take(T.DOT) else ""
        return exp.Literal(this=point + self._text(T.NUMBER), is_string=False)

    def _chain(self, operators: Mapping[T, type], operand: Callable[[], exp.Expr]) -> exp.Expr:
        start, node = self._position, operand()
        while operator := self._take(*operators):
            combined = operators[operator.token_type](this=node, expression=operand())
            node = self._with_span(combined, start)
        return node

    def _list(self, opening: T, closing: T) -> list[exp.Expr] | None:
        return self._elements(closing) if self._take(opening) else None

    def _elements(self, closing: T) -> list[exp.Expr]:
        if self._take(closing):
            return []
        elements = [self._condition()]
        while self._take(T.COMMA):
            elements.append(self._condition())
        self._text(closing)
        return elements

    def _take(self, *kinds: T) -> Token | None:
        """Consume and return the next token if it is of one of these kinds."""
        if (
            self._position == len(self._tokens)
            or self._tokens[self._position].token_type not in kinds
        ):
            return None
        self._position += 1
        return self._tokens[self._position - 1]

    def _text(self, *kinds: T) -> str:
        """The text of the next token, which must be of one of these kinds."""
        if token := self._take(*kinds):
            return token.text
        raise self._unexpected()

    def _with_span(self, node: exp.Expr, start: int) -> exp.Expr:
        node.meta["span"] = self._tokens[start].start, self._tokens[self._position - 1].end + 1
        return node

    def _here(self) -> Token:
        return self._tokens[min(self._position, len(self._tokens) - 1)]

    def _unexpected(self) -> SpanError:
        return SpanError(
            "The constraint ends too soon: something should follow this."
            if self._position == len(self._tokens)
            else "This is not expected here. Is a value, a comparison, `and` or `or` missing?",
            self._here(),
        )

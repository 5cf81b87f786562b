"""Splits a constraint into sqlglot tokens, converts the papers' notation, and checks limits."""

import re
from typing import ClassVar

from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T
from sqlglot.tokens import Tokenizer

from incdb.cfq.spans import SpanError, suggest

MAX_NESTING = 20
MAX_CONDITIONS = 1_000
FUNCTIONS = ("any", "all", "min", "max", "sum", "avg", "count")

_SIGNS = {
    **{"⊇": T.AT_GT, "⊆": T.LT_AT, "∈": T.IN, "∉": T.IN, "≥": T.GTE, "≤": T.LTE, "≠": T.NEQ},
    **{"&": T.AND, "∧": T.AND, "∨": T.OR, "¬": T.NOT, "$": T.PARAMETER},
}
_OPERATORS = {
    **{"@>": T.AT_GT, "<@": T.LT_AT, "&&": T.DAMP},
    **{">=": T.GTE, "<=": T.LTE, "!=": T.NEQ, "<>": T.NEQ, "==": T.EQ},
}
_WORDS = {
    word: T[word]
    for word in "AND OR NOT IN IS NULL TRUE FALSE LIKE ILIKE ESCAPE BETWEEN DISTINCT".split()  # noqa: SIM905
}
_BRACKETS = {T.L_PAREN: T.R_PAREN, T.L_BRACKET: T.R_BRACKET, T.L_BRACE: T.R_BRACE}
_ALLOWED = {
    *(*_SIGNS.values(), *_OPERATORS.values(), *_WORDS.values(), *_BRACKETS, *_BRACKETS.values()),
    *(T.VAR, T.IDENTIFIER, T.STRING, T.NUMBER, T.DOT, T.COMMA, T.LT, T.GT, T.DASH, T.PLUS),
}
_NEED_MORE = (T.COMMA, T.IN, T.IS, T.NOT, T.ESCAPE, T.DOT, T.PARAMETER, T.PLUS)
_ENDS = (None, T.COMMA, T.R_PAREN, T.R_BRACKET, T.AND, T.OR)
_SELECTED = (T.VAR, T.IDENTIFIER, T.STRING, T.NUMBER, T.STAR, T.DISTINCT)
_QUOTED = r"""'[^']*'|"[^"]*\""""
_WRAPPER = re.compile(r"\s*\{\s*(?:\w+|\(\s*\w+\s*,\s*\w+\s*\))\s*\|")


class _Tokenizer(Tokenizer):
    SINGLE_TOKENS: ClassVar[dict[str, T]] = {**Tokenizer.SINGLE_TOKENS, **_SIGNS}
    KEYWORDS: ClassVar[dict[str, T]] = {**_OPERATORS, **_WORDS}


def tokenize(text: str) -> list[Token]:
    _check_quotes(text)
    try:
        tokens = _Tokenizer().tokenize(text)
    except TokenError:
        raise SpanError("This cannot be read as a condition.", (0, len(text))) from None
    _check_brackets(tokens)
    if wrapper := _WRAPPER.match(text):
        if tokens[-1].token_type != T.R_BRACE:
            raise SpanError("Nothing may follow the closing }.", tokens[-1])
        tokens = [token for token in tokens[:-1] if token.start >= wrapper.end()]
    tokens = _as_sql(_without_braces(tokens, text))
    _check_tokens(tokens)
    return tokens


def _check_quotes(text: str) -> None:
    for match in re.finditer(rf"""{_QUOTED}|(['"])|(--|/\*|\{{#)""", text):
        if match[1]:
            raise SpanError("This quote is never closed. Write a ' in text as ''.", match.span())
        if match[2]:
            raise SpanError("A constraint cannot hold comments. Remove it.", match.span())


def _check_brackets(tokens: list[Token]) -> None:
    opened: list[Token] = []
    for token in tokens:
        if token.token_type in _BRACKETS:
            if opened and opened[-1].token_type == T.L_BRACKET:
                raise SpanError("A list holds only plain values.", token)
            opened.append(token)
            if len(opened) > MAX_NESTING:
                raise SpanError(f"Brackets nest at most {MAX_NESTING} deep.", token)
        elif token.token_type in _BRACKETS.values() and (
            not opened or _BRACKETS[opened.pop().token_type] != token.token_type
        ):
            raise SpanError(f"This {token.text} has no matching opening bracket.", token)
    if opened:
        raise SpanError(f"This {opened[-1].text} is never closed.", opened[-1])


def _spanning(kind: T, text: str, first: Token, last: Token) -> Token:
    return Token(kind, text, last.line, last.col, first.start, last.end)


def _without_braces(tokens: list[Token], text: str) -> list[Token]:
    """Turn `{soda, whole milk}` into `['soda', 'whole milk']`."""
    result: list[Token] = []
    element: list[Token] | None = None
    for token in tokens:
        kind = token.token_type
        if element is None:
            element = [] if kind == T.L_BRACE else None
            result.append(token if element is None else _spanning(T.L_BRACKET, "[", token, token))
        elif kind in (T.COMMA, T.R_BRACE):
            result += _element(element, text)
            element = [] if kind == T.COMMA else None
            result.append(token if kind == T.COMMA else _spanning(T.R_BRACKET, "]", token, token))
        elif kind in _BRACKETS:
            raise SpanError("A list holds only plain values. Put text in quotes.", token)
        else:
            element.append(token)
    return result


def _element(tokens: list[Token], text: str) -> list[Token]:
    kinds = [token.token_type for token in tokens]
    if kinds in ([], [T.NUMBER], [T.DASH, T.NUMBER], [T.TRUE], [T.FALSE], [T.NULL]):
        return tokens
    if {T.STRING, T.IDENTIFIER, T.PARAMETER} & set(kinds):
        return tokens
    return [_spanning(T.STRING, text[tokens[0].start : tokens[-1].end + 1], tokens[0], tokens[-1])]


def _as_sql(tokens: list[Token]) -> list[Token]:
    result: list[Token] = []
    for token in tokens:
        kind = token.token_type
        before = result[-1] if result else token
        if kind in _WORDS.values() and before.token_type in (T.DOT, T.PARAMETER):
            token = _spanning(T.VAR, token.text, token, token)
        elif kind == T.IN and token.text == "∉":
            result.append(_spanning(T.NOT, "not", token, token))
        elif kind == T.STRING and _is_time_type(before):
            token = _spanning(T.STRING, token.text, result.pop(), token)
        result.append(token)
    return result


def _is_time_type(token: Token) -> bool:
    """Whether it is the type in `date '2024-05-01'`. The attribute's type is used instead."""
    names = ("date", "time", "timestamp", "timestamptz")
    return token.token_type == T.VAR and token.text.lower() in names


def _check_tokens(tokens: list[Token]) -> None:
    kinds = [token.token_type for token in tokens]
    for token, following in zip(tokens, [*kinds[1:], None], strict=False):
        if problem := _problem(token, following):
            raise SpanError(problem, token)
    connectors = [token for token in tokens if token.token_type in (T.AND, T.OR)]
    if len(connectors) >= MAX_CONDITIONS:
        raise SpanError(
            f"A constraint holds at most {MAX_CONDITIONS:,} conditions. "
            "Pass many values as one list, as in S && $codes.",
            connectors[MAX_CONDITIONS - 1],
        )


def _problem(token: Token, following: T | None) -> str | None:
    """A message for a misplaced token, where the parser's own would be less clear."""
    kind, word = token.token_type, token.text.lower()
    if kind in (T.STAR, T.SLASH):
        return f"A constraint cannot hold {word}: it has no arithmetic, and count(S) counts items."
    if kind not in _ALLOWED:
        return f"A constraint cannot hold {token.text}. Put text in quotes."
    if kind == T.VAR and word == "select" and following in _SELECTED:
        return "A constraint cannot hold a query. Pass its values in params."
    if kind in (T.VAR, T.IDENTIFIER) and following == T.L_PAREN and word not in FUNCTIONS:
        return f"There is no function {token.text}. {suggest(word, FUNCTIONS)}"
    if (kind in _NEED_MORE and following in _ENDS) or (kind in _BRACKETS and following == T.COMMA):
        return f"Something should follow this `{token.text}`."
    return None

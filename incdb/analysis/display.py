"""A result's first rows, as text for a terminal and as HTML for a notebook."""

import re
from dataclasses import dataclass
from html import escape
from shutil import get_terminal_size
from typing import Any

from incdb.mining.measures.formulas import FORMULAS

ROWS = 10
_ITEMS = 12
_WIDEST_CELL = 60
_MEASURES = {
    *FORMULAS,
    "score",
    "hit_rate",
    "coverage",
    "q_value",
    "supports",
    "excess",
    "expected",
    "plain_lift",
}


@dataclass(frozen=True)
class Preview:
    heading: str
    columns: list[str]
    rows: list[tuple[Any, ...]]
    total: int
    notes: tuple[str, ...]
    """The question, and the notes on the answer."""

    def text(self) -> str:
        """Columns that do not fit the terminal are wrapped into further blocks."""
        import pandas

        cells = [list(map(_printable, row)) for row in self._cells()]
        table = pandas.DataFrame(cells, columns=self.columns).to_string(
            line_width=get_terminal_size((120, 0)).columns, max_colwidth=_WIDEST_CELL
        )
        footer = map(_printable, self._footer())
        return "\n".join([self.heading, table if cells else "  ".join(self.columns), *footer])

    def html(self) -> str:
        """All data is escaped, and the CSS classes stop MathJax from typesetting it."""
        header = _elements("th", self.columns)
        body = "".join(f"<tr>{_elements('td', row)}</tr>" for row in self._cells())
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{_elements("p", [self.heading])}'
            f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>"
            f"{_elements('p', self._footer())}</div>"
        )

    def _cells(self) -> list[list[str]]:
        return [list(map(_cell, self.columns, row)) for row in self.rows]

    def _footer(self) -> list[str]:
        cut = f"The first {len(self.rows)} of {self.total:,} rows. df() gives them all."
        return [cut, *self.notes] if self.total > len(self.rows) else list(self.notes)


def lines(question: dict[str, str]) -> list[str]:
    return [f"{topic}: {words}" for topic, words in question.items()]


def _cell(column: str, value: object) -> str:
    """Only measures are rounded: ids and items may be doubles too."""
    if isinstance(value, list):
        shown = [_cell(column, item) for item in value[:_ITEMS]]
        rest = [f"… {len(value):,} in all"] if value[_ITEMS:] else []
        return f"[{', '.join(shown + rest)}]"
    is_measure = re.sub("_(before|after|rest|group)$", "", column) in _MEASURES
    if isinstance(value, float) and is_measure:
        return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
    return "NULL" if value is None else str(value)


def _printable(text: str) -> str:
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def _elements(tag: str, texts: list[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)

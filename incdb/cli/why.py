"""The command that explains one row."""

import json
from typing import Annotated

from incdb.cli import terminal
from incdb.cli.app import command
from incdb.cli.baskets import BasketOptions
from incdb.cli.connection import Connection
from incdb.cli.options import Format, NameOrSource, argument, option
from incdb.cli.output import Output
from incdb.cli.periods import query_or_view
from incdb.cli.queries import PANEL
from incdb.cli.questions import AnyQuery
from incdb.errors import UsageError

_ROW = argument(
    "An itemset, as in `gin,tonic`, or a rule's left and right sides, as in `gin,tonic "
    "limes`. Each may also be a JSON list.",
    "[ITEMS]...",
)
_STEP = option("The items of one step of a sequence. Repeat it for each step.", "ITEMS")
_SEGMENT = option("The row's value in the --by column. Repeat it for each such column.", "VALUE")
_SQL_TYPES = {"int": "BIGINT", "date": "DATE"}


@command(PANEL)
def why(
    name: NameOrSource,
    baskets: BasketOptions,
    question: AnyQuery,
    output: Output,
    connection: Connection,
    row: Annotated[list[str] | None, _ROW] = None,
    step: Annotated[list[str] | None, _STEP] = None,
    segment: Annotated[list[str] | None, _SEGMENT] = None,
) -> None:
    """Explain why a rule, itemset or sequence is in the answer, or why it is missing."""
    parts: list[object] = [_items(text) for text in row or ()]
    if step:
        parts.append([_items(text) for text in step])
    with query_or_view(name, baskets, question, output, connection) as (subject, writer):
        verdict = subject.why(*parts, **({"segment": segment} if segment else {}))
        if writer.format is Format.TABLE:
            writer.text(str(verdict))
            return
        terminal.note(*verdict.notes)
        figures = verdict.figures
        types = {
            figure: _SQL_TYPES.get(type(v).__name__, "DOUBLE") for figure, v in figures.items()
        }
        record = {"in_answer": verdict.in_answer, "failed": verdict.failed, **figures}
        writer.records({"in_answer": "BOOLEAN", "failed": "VARCHAR[]", **types}, [record])


def _items(text: str) -> object:
    if not text.startswith("["):
        return [item.strip() for item in text.split(",")]
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise UsageError(
            f'Write a list of items as JSON, such as ["a", "b"]; not {text}.'
        ) from None
